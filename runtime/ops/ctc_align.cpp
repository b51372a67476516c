#include "host/ctc_align.h"

#include "runtime/core/columns.h"
#include "runtime/kernels/ids/selection.h"

namespace raglan::ops {

CtcAlignPlan plan(const Context& context, const CtcAlignArgs& args) {
  check_column("x", args.x);
  return plan_selection<CtcAlignPlan>(context, args.x, IntList(std::span(&args.blank, 1)),
                                      args.merge_repeated ? Repeats::merged : Repeats::kept);
}

}  // namespace raglan::ops
