#include "host/scale.h"

#include "kernels/scale.h"
#include "runtime/kernels/elementwise/elementwise.h"

namespace raglan::ops {

TensorSpec plan(const ScaleArgs& args) { return args.x.spec(); }

void run(const Context& context, const ScaleArgs& args, const Tensor& out) {
  // Adding -0 changes nothing, where +0 would change a -0.
  const std::uint64_t nothing = to_element("", -0.0, compute_dtype(out.dtype()), Overflow::refused).bits;
  const Constants constants = args.bias_after_scale ? Constants{nothing, args.scale.bits, args.bias.bits}
                                                    : Constants{args.bias.bits, args.scale.bits, nothing};
  map_elements(context, kernels::scale(out.dtype()),
               {.inputs = {args.x}, .outputs = {out}, .constants = constants});
}

}  // namespace raglan::ops
