#include "host/scale.h"

#include "kernels/scale.h"
#include "runtime/kernels/elementwise/elementwise.h"

namespace raglan::ops {

TensorSpec plan(const ScaleArgs& args) { return args.x.spec(); }

void run(const Context& context, const ScaleArgs& args, const Tensor& out) {
  // The identity for addition is -0, because adding +0 would turn a -0 into +0.
  const std::uint64_t negative_zero =
      to_element("", -0.0, compute_dtype(out.dtype()), Overflow::refused).bits;
  const Constants constants = args.bias_after_scale
                                  ? Constants{negative_zero, args.scale.bits, args.bias.bits}
                                  : Constants{args.bias.bits, args.scale.bits, negative_zero};
  map_elements(context, kernels::scale(out.dtype()),
               {.inputs = {args.x}, .outputs = {out}, .constants = constants});
}

}  // namespace raglan::ops
