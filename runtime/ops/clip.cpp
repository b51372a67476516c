#include "host/clip.h"

#include "kernels/clip.h"
#include "runtime/kernels/elementwise/elementwise.h"

namespace raglan::ops {

TensorSpec plan(const ClipArgs& args) {
  if (!(exact_value(args.min.given) <= exact_value(args.max.given))) {
    refuse(StatusCode::invalid_argument,
           "min is {} and max is {}, expected two numbers with min no greater than max", args.min.given,
           args.max.given);
  }
  // A bound too large for the dtype clips nothing, unless every element would become that bound.
  if (args.min.given.real() > 0) to_element("min", args.min.given, args.x.dtype(), Overflow::refused);
  if (args.max.given.real() < 0) to_element("max", args.max.given, args.x.dtype(), Overflow::refused);
  return args.x.spec();
}

void run(const Context& context, const ClipArgs& args, const Tensor& out) {
  map_elements(context, kernels::clip(out.dtype()),
               {.inputs = {args.x}, .outputs = {out}, .constants = {args.min.bits, args.max.bits}});
}

}  // namespace raglan::ops
