#include "host/sequence_filter.h"

#include "runtime/core/columns.h"
#include "runtime/kernels/ids/selection.h"

namespace raglan::ops {

SequenceFilterPlan plan(const Context& context, const SequenceFilterArgs& args) {
  check_column("mask", args.mask, args.x.shape()[0], "row of x");
  check_same_sequences("mask", args.mask.lod(), "x", args.x.lod());
  return plan_selection<SequenceFilterPlan>(context, args.x, args.mask);
}

}  // namespace raglan::ops
