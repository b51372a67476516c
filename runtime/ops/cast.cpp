#include "host/cast.h"

#include "kernels/cast.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/elementwise/elementwise.h"

namespace raglan::ops {

TensorSpec plan(const CastArgs& args) { return {args.dtype, args.x.shape(), args.x.lod()}; }

void run(const Context& context, const CastArgs& args, const Tensor& out) {
  if (args.dtype == args.x.dtype()) {
    copy_elements(context, args.x, out);
  } else {
    map_elements(context, kernels::cast(args.x.dtype(), args.dtype), {.inputs = {args.x}, .outputs = {out}});
  }
}

}  // namespace raglan::ops
