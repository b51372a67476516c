#include "host/views_gradients.h"
#include "runtime/kernels/copy/copy.h"

namespace raglan::gradients {

void backward(const Context& /*context*/, const ops::ReshapeArgs& /*args*/, ReshapePass& pass) {
  pass.x_grad = pass.out_grad;
}

void backward(const Context& context, const ops::SliceArgs& args, SlicePass& pass) {
  const Tensor all = filled(context, args.x.spec());
  copy_elements(context, pass.out_grad,
                *slice(all, args.axis, {.start = args.start, .end = args.end, .step = args.step}, context));
  pass.x_grad = all;
}

void backward(const Context& context, const ops::TransposeArgs& args, TransposePass& pass) {
  std::vector<std::int64_t> inverse(args.perm.size());
  for (std::int64_t axis = 0; axis < std::ssize(inverse); ++axis) inverse[args.perm[axis]] = axis;
  pass.x_grad = *transpose(pass.out_grad, inverse, context);
}

}  // namespace raglan::gradients
