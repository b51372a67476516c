#include "host/rms_norm.h"

#include "kernels/rms_norm.h"
#include "kernels/rms_norm_quick.h"
#include "runtime/ops/common/standardize.h"

namespace raglan::ops {

TensorSpec plan(const RmsNormArgs& args) {
  return Standardizing{args.x, args.scale, std::nullopt, args.residual, args.epsilon}.plan();
}

void run(const Context& context, const RmsNormArgs& args, const Tensor& out) {
  Standardizing{args.x, args.scale, std::nullopt, args.residual, args.epsilon}.run(
      context, kernels::rms_norm(out.dtype()), kernels::rms_norm_quick(DType::float32), out);
}

}  // namespace raglan::ops
