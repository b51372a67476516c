#include "host/sequence_first_step.h"

#include "runtime/kernels/row_moves/gather_rows.h"

namespace raglan::ops {

TensorSpec plan(const SequenceFirstStepArgs& args) { return one_row_per_sequence(args.x); }

void run(const Context& context, const SequenceFirstStepArgs& args, const Tensor& out) {
  gather_sequence_ends(context, args.x, End::first, 0, out);
}

}  // namespace raglan::ops
