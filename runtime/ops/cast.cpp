#include "host/cast.h"

#include "kernels/cast.h"
#include "runtime/launch/copy.h"
#include "runtime/launch/elementwise.h"

namespace raglan::ops {

TensorSpec plan(const CastArgs& args) { return {args.dtype, args.x.shape(), args.x.lod()}; }

void run(const Context& context, const CastArgs& args, const Tensor& out) {
  if (args.dtype == args.x.dtype()) {
    copy_elements(context, args.x, out);
  } else {
    map_elements(context, kernels::cast(args.x.dtype(), args.dtype), args.x, out);
  }
}

}  // namespace raglan::ops
