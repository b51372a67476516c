/* Prints the vector of each text: embed_text FOLDER TEXT... */
#include <raglan/c/encoder.h>
#include <stdio.h>
#include <stdlib.h>

static void check(raglan_status status) {
  if (status == RAGLAN_OK) return;
  fprintf(stderr, "%s\n", raglan_last_error());
  exit(1);
}

int main(int argc, char** argv) {
  if (argc < 3) {
    fprintf(stderr, "usage: [PRECISION=int8] embed_text FOLDER TEXT...\n");
    return 2;
  }
  raglan_encoder_options options = RAGLAN_ENCODER_OPTIONS;
  const char* precision = getenv("PRECISION");
  if (precision != NULL) check(raglan_precision_named(&options.precision, precision));
  raglan_encoder* encoder = NULL;
  check(raglan_encoder_load(&encoder, argv[1], &options, NULL));

  raglan_tensor* vectors = NULL;
  check(raglan_encoder_encode(&vectors, encoder, (const char* const*)argv + 2, NULL, argc - 2, NULL, NULL));
  const DLTensor dl = raglan_tensor_dl(vectors);
  const float* values = dl.data;
  for (int64_t i = 0; i < dl.shape[0] * dl.shape[1]; ++i) {
    printf("%.9g%c", values[i], (i + 1) % dl.shape[1] == 0 ? '\n' : ' ');
  }
  raglan_tensor_free(vectors);
  raglan_encoder_free(encoder);
  return 0;
}
