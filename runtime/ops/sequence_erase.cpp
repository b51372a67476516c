#include "host/sequence_erase.h"

#include "runtime/core/columns.h"
#include "runtime/kernels/ids/selection.h"

namespace raglan::ops {

SequenceErasePlan plan(const Context& context, const SequenceEraseArgs& args) {
  check_column("x", args.x);
  return plan_selection<SequenceErasePlan>(context, args.x, args.tokens, Repeats::kept);
}

}  // namespace raglan::ops
