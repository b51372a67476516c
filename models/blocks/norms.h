#pragma once

#include <raglan/ops/layer_norm.h>
#include <raglan/ops/rms_norm.h>

#include "models/loader/weights.h"

namespace raglan::models {

class LayerNorm {
 public:
  LayerNorm(const Weights& weights, std::int64_t width, double epsilon, bool has_bias = true) {
    const bool has_old_names = weights.has("gamma");
    options_.scale = weights.vector(has_old_names ? "gamma" : "weight", width);
    if (has_bias) options_.bias = weights.vector(has_old_names ? "beta" : "bias", width);
    options_.epsilon = epsilon;
  }

  Tensor operator()(const Tensor& x, const Context& context) const {
    return *layer_norm(x, options_, context);
  }

  /// Normalizes `x + residual`, in the memory of `x`.
  [[nodiscard]] Tensor of_sum(Tensor x, const Tensor& residual, const Context& context) const {
    LayerNormOptions options = options_;
    options.residual = residual;
    layer_norm_into(x, x, options, context).throw_if_error();
    return x;
  }

 private:
  LayerNormOptions options_;
};

class RmsNorm {
 public:
  RmsNorm(const Weights& weights, std::int64_t width, double epsilon)
      : options_{.scale = weights.vector("weight", width), .epsilon = epsilon} {}

  Tensor operator()(const Tensor& x, const Context& context) const { return *rms_norm(x, options_, context); }

 private:
  RmsNormOptions options_;
};

}  // namespace raglan::models
