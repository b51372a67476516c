// A C program as it was compiled against Raglan 0.1. It declares the operators as that release's headers did,
// so the compiler sees nothing of what they have gained since.
#include <raglan/c/handles.h>
#include <stdio.h>
#include <string.h>

typedef struct raglan_scale_options {  // NOLINT(readability-identifier-naming): this is C.
  uint32_t fields;
  raglan_scalar scale;
  raglan_scalar bias;
  bool bias_after_scale;
} raglan_scale_options;

raglan_status raglan_scale(raglan_tensor** out, const raglan_tensor* x, const raglan_scale_options* options,
                           const raglan_context* context);
raglan_status raglan_clip(raglan_tensor** out, const raglan_tensor* x, raglan_scalar min, raglan_scalar max,
                          const raglan_context* context);
raglan_status raglan_clip_into(raglan_tensor* out, const raglan_tensor* x, raglan_scalar min,
                               raglan_scalar max, const raglan_context* context);

int main(void) {
  float values[] = {-4, 1, 9};
  int64_t shape[] = {3};
  const DLTensor dl = {
      .data = values, .device = {kDLCPU, 0}, .ndim = 1, .dtype = {kDLFloat, 32, 1}, .shape = shape};

  // If the library read past the members that this program knows, it would find wild pointers in `after`.
  struct {
    raglan_scale_options options;
    unsigned char after[64];
  } stack;
  memset(&stack, 0xab, sizeof stack);
  stack.options.fields = 3;
  stack.options.scale = raglan_real(2);
  stack.options.bias = raglan_real(1);
  stack.options.bias_after_scale = false;

  raglan_tensor* x = NULL;
  raglan_tensor* clipped = NULL;
  raglan_tensor* scaled = NULL;
  const int failed = raglan_tensor_view(&x, &dl, NULL, true) ||
                     raglan_clip(&clipped, x, raglan_real(0), raglan_real(5), NULL) ||
                     raglan_scale(&scaled, clipped, &stack.options, NULL) ||
                     raglan_clip_into(scaled, scaled, raglan_real(3), raglan_real(100), NULL);
  if (failed) {
    fprintf(stderr, "%s\n", raglan_last_error());
  } else {
    const float* out = raglan_tensor_dl(scaled).data;
    printf("result: %g %g %g\n", out[0], out[1], out[2]);
  }
  raglan_tensor_free(scaled);
  raglan_tensor_free(clipped);
  raglan_tensor_free(x);
  return failed;
}
