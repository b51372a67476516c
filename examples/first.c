#include <raglan/c_api.h>
#include <stdio.h>

int main(void) {
  float values[] = {1, 2, 6, 5};
  int64_t shape[] = {4};
  const int32_t offsets[] = {0, 3, 3, 4};
  const DLTensor dl = {
      .data = values, .device = {kDLCPU, 0}, .ndim = 1, .dtype = {kDLFloat, 32, 1}, .shape = shape};
  raglan_sequence_pool_options options = RAGLAN_SEQUENCE_POOL_OPTIONS;
  options.pad_value = raglan_real(-1);

  raglan_lod* lod = NULL;
  raglan_tensor* x = NULL;
  raglan_tensor* means = NULL;
  const int failed = raglan_lod_from_offsets32(&lod, NULL, offsets, 4) ||
                     raglan_tensor_view(&x, &dl, lod, true) ||
                     raglan_sequence_pool(&means, x, RAGLAN_POOL_TYPE_AVERAGE, &options, NULL);
  if (failed) {
    fprintf(stderr, "%s\n", raglan_last_error());
  } else {
    const float* out = raglan_tensor_dl(means).data;
    printf("%g %g %g\n", out[0], out[1], out[2]);  // 3 -1 5
  }
  raglan_tensor_free(means);
  raglan_tensor_free(x);
  raglan_lod_free(lod);
  return failed;
}
