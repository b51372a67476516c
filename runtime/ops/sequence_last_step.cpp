#include "host/sequence_last_step.h"

#include "runtime/kernels/row_moves/gather_rows.h"

namespace raglan::ops {

TensorSpec plan(const SequenceLastStepArgs& args) { return one_row_per_sequence(args.x); }

void run(const Context& context, const SequenceLastStepArgs& args, const Tensor& out) {
  gather_sequence_ends(context, args.x, End::last, 0, out);
}

}  // namespace raglan::ops
