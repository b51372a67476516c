#include "host/cast.h"

#include "generators/kernels/elementwise/variants.h"
#include "kernels/cast.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/elementwise/elementwise.h"

namespace raglan::ops {

TensorSpec plan(const CastArgs& args) { return {args.dtype, args.x.shape(), args.x.lod()}; }

void run(const Context& context, const CastArgs& args, const Tensor& out) {
  const auto [from, to] = cast_variant(args.x.dtype(), args.dtype);
  if (from == to) {
    copy_elements(context, args.x, out);
  } else {
    map_elements(context, kernels::cast(from, to), {.inputs = {args.x}, .outputs = {out}});
  }
}

}  // namespace raglan::ops
