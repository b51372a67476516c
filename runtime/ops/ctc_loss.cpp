#include "host/ctc_loss.h"

#include "runtime/core/columns.h"
#include "runtime/kernels/ctc/ctc.h"
#include "runtime/kernels/elementwise/widened.h"
#include "runtime/ops/common/softmax_along.h"

namespace raglan::ops {

TensorSpec plan(const CtcLossArgs& args) {
  const auto& [x, label, blank] = args;
  if (blank >= x.shape()[1]) {
    refuse(StatusCode::invalid_argument, "blank is {}, but x has shape {}, with a column for each class",
           blank, x.shape());
  }
  check_column("label", label);
  check_as_many_sequences("label", label.lod(), "x", x.lod());
  return {x.dtype(), Shape({x.lod().sequences(), 1})};
}

void run(const Context& context, const CtcLossArgs& args, const Tensor& out) {
  const WideInput x(context, args.x);
  const Tensor log_probs = TensorInternals::allocate_scratch(context, x.tensor().spec());
  softmax_along(context, SoftmaxMode::log_softmax, x.tensor(), 1, log_probs);
  const CtcPaths paths(context, "ctc_loss", log_probs, args.label, args.blank);
  const WideOutput losses(context, &out);
  paths.write_losses(losses.rows());
  losses.write_back(context, paths.error_flag());
}

}  // namespace raglan::ops
