#include "host/linear_chain_crf.h"

#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/crf/crf.h"
#include "runtime/kernels/elementwise/widened.h"
#include "runtime/ops/common/tagging.h"

namespace raglan::ops {

TensorSpec plan(const LinearChainCrfArgs& args) {
  check_transition(args.x, args.transition);
  check_label_for_each_row(args.x, args.label);
  return {args.x.dtype(), Shape({args.x.lod().sequences(), 1})};
}

void run(const Context& context, const LinearChainCrfArgs& args, const Tensor& out) {
  const ErrorFlag error_flag = check_tags(context, "linear_chain_crf", args.x, args.label);
  if (args.x.shape()[0] == 0) fill_elements(context, 0, out);
  if (args.x.elements() == 0) return;
  const WideInput x(context, args.x);
  const WideInput transition(context, args.transition);
  const WideOutput losses(context, &out);
  const CrfPaths paths(context, x.tensor(), transition.tensor(), args.label,
                       TensorInternals::allocate_scratch(context, CrfPaths::arrivals_for(args.x)),
                       error_flag);
  paths.run_forward();
  paths.write_losses(losses.rows());
  losses.write_back(context, error_flag);
}

}  // namespace raglan::ops
