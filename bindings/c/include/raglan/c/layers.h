/* Layers that pack their weights once. <raglan/c_api.h> has the conventions, and <raglan/layers.h> the rules.
 */
#pragma once

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <raglan/c/choices.h>
#include <raglan/c/handles.h>
#include <raglan/c/precision.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `raglan_fc` on the last dimension of a tensor */

typedef struct raglan_linear raglan_linear;

typedef int32_t raglan_weight_order;
enum { RAGLAN_WEIGHT_ORDER_IN_OUT, RAGLAN_WEIGHT_ORDER_OUT_IN };

typedef struct raglan_linear_options {
  uint32_t fields;
  const raglan_tensor* bias;
  raglan_activation act;
  const raglan_precision* precision;
  bool gated;
} raglan_linear_options;
#define RAGLAN_LINEAR_OPTIONS {4, NULL, RAGLAN_ACTIVATION_IDENTITY, NULL, false}

RAGLAN_API raglan_status raglan_linear_make(raglan_linear** out, const raglan_tensor* weight,
                                            raglan_weight_order order, const raglan_linear_options* options,
                                            const raglan_context* context);
RAGLAN_API void raglan_linear_free(raglan_linear* layer);

/* The getters of both kinds of layer return 0 for a NULL layer. */
RAGLAN_API int64_t raglan_linear_input_size(const raglan_linear* layer);
RAGLAN_API int64_t raglan_linear_output_size(const raglan_linear* layer);

RAGLAN_API raglan_status raglan_linear_call(raglan_tensor** out, const raglan_linear* layer,
                                            const raglan_tensor* x, const raglan_context* context);
RAGLAN_API raglan_status raglan_linear_into(raglan_tensor* out, const raglan_linear* layer,
                                            const raglan_tensor* x, const raglan_context* context);
RAGLAN_API raglan_status raglan_linear_spec(raglan_spec** out, const raglan_linear* layer,
                                            const raglan_tensor* x);

/* An LSTM, a GRU or an RNN */

typedef struct raglan_recurrent raglan_recurrent;

typedef int32_t raglan_recurrent_kind;
enum { RAGLAN_RECURRENT_LSTM, RAGLAN_RECURRENT_GRU, RAGLAN_RECURRENT_RNN };

typedef int32_t raglan_weight_layout;
enum {
  RAGLAN_WEIGHT_LAYOUT_PYTORCH,
  RAGLAN_WEIGHT_LAYOUT_ONNX,
  RAGLAN_WEIGHT_LAYOUT_MXNET,
  RAGLAN_WEIGHT_LAYOUT_PADDLE
};

/* A NULL member means that the option is not given. */
typedef struct raglan_recurrent_options {
  uint32_t fields;
  raglan_weight_layout layout;
  const char* prefix;
  const int64_t* num_layers;
  const bool* bidirectional;
  const bool* bias;
  const int64_t* proj_size;
  const int64_t* hidden_size;
  bool is_reverse;
  const bool* linear_before_reset;
  bool origin_mode;
  raglan_nonlinearity nonlinearity;
  const raglan_precision* precision;
} raglan_recurrent_options;
#define RAGLAN_RECURRENT_OPTIONS                                                         \
  {12,    RAGLAN_WEIGHT_LAYOUT_PYTORCH, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, \
   false, RAGLAN_NONLINEARITY_TANH,     NULL}

/* `weights` and `names` each have `size` items. If `names` is NULL, the weights are taken as a list. */
RAGLAN_API raglan_status raglan_recurrent_make(raglan_recurrent** out, raglan_recurrent_kind kind,
                                               const char* const* names, const raglan_tensor* const* weights,
                                               size_t size, const raglan_recurrent_options* options,
                                               const raglan_context* context);
RAGLAN_API void raglan_recurrent_free(raglan_recurrent* layer);

RAGLAN_API int64_t raglan_recurrent_input_size(const raglan_recurrent* layer);
RAGLAN_API int64_t raglan_recurrent_hidden_size(const raglan_recurrent* layer);
RAGLAN_API int64_t raglan_recurrent_proj_size(const raglan_recurrent* layer);
RAGLAN_API int64_t raglan_recurrent_num_layers(const raglan_recurrent* layer);
RAGLAN_API bool raglan_recurrent_bidirectional(const raglan_recurrent* layer);

/* A NULL `h_0` or `c_0` means zeros. `c_0` and `c_n` must be NULL unless the layer is an LSTM. */
RAGLAN_API raglan_status raglan_recurrent_call(raglan_tensor** out, raglan_tensor** h_n, raglan_tensor** c_n,
                                               const raglan_recurrent* layer, const raglan_tensor* x,
                                               const raglan_tensor* h_0, const raglan_tensor* c_0,
                                               const raglan_context* context);
RAGLAN_API raglan_status raglan_recurrent_into(raglan_tensor* out, raglan_tensor* h_n, raglan_tensor* c_n,
                                               const raglan_recurrent* layer, const raglan_tensor* x,
                                               const raglan_tensor* h_0, const raglan_tensor* c_0,
                                               const raglan_context* context);
RAGLAN_API raglan_status raglan_recurrent_spec(raglan_spec** out, raglan_spec** h_n, raglan_spec** c_n,
                                               const raglan_recurrent* layer, const raglan_tensor* x,
                                               const raglan_tensor* h_0, const raglan_tensor* c_0);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */
