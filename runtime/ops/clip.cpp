#include "host/clip.h"

#include "kernels/clip.h"
#include "runtime/launch/elementwise.h"

namespace raglan::ops {

TensorSpec plan(const ClipArgs& args) {
  if (!(exact_value(args.min.given) <= exact_value(args.max.given))) {
    refuse(StatusCode::invalid_argument,
           "min is {} and max is {}, expected two numbers with min no greater than max", args.min.given,
           args.max.given);
  }
  return args.x.spec();
}

void run(const Context& context, const ClipArgs& args, const Tensor& out) {
  map_elements(context, kernels::clip(out.dtype()), args.x, out, {args.min.bits, args.max.bits});
}

}  // namespace raglan::ops
