#pragma once

#include <raglan/ops/gelu.h>

#include "models/loader/folder.h"
#include "models/loader/weights.h"

namespace raglan::models {

/// Reads the name of an activation that a GEMM's epilogue can apply.
inline Activation activation_at(const JsonFile& config, const char* key, const char* otherwise) {
  return config.chosen<Activation>(key,
                                   {{"gelu", Activation::gelu},
                                    {"relu", Activation::relu},
                                    {"silu", Activation::silu},
                                    {"swish", Activation::silu},
                                    {"tanh", Activation::tanh}},
                                   otherwise);
}

/// Two layers, with an activation or a gate between them.
struct FeedForward {
  Tensor operator()(const Tensor& x, const Context& context) const {
    Tensor hidden = *up(x, context);
    if (applies_tanh_gelu) {
      gelu_into(hidden, hidden, {.approximate = GeluApproximation::tanh}, context).throw_if_error();
    }
    return *down(hidden, context);
  }

  Linear up, down;
  bool applies_tanh_gelu = false;  ///< No epilogue has GELU's tanh approximation, so it is a pass of its own.
};

}  // namespace raglan::models
