#include "host/layer_norm.h"

#include "kernels/layer_norm.h"
#include "kernels/layer_norm_quick.h"
#include "runtime/ops/common/standardize.h"

namespace raglan::ops {

TensorSpec plan(const LayerNormArgs& args) {
  return Standardizing{args.x, args.scale, args.bias, args.residual, args.epsilon}.plan();
}

void run(const Context& context, const LayerNormArgs& args, const Tensor& out) {
  Standardizing{args.x, args.scale, args.bias, args.residual, args.epsilon}.run(
      context, kernels::layer_norm(out.dtype()), kernels::layer_norm_quick(DType::float32), out);
}

}  // namespace raglan::ops
