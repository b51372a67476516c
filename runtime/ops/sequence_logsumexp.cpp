#include "host/sequence_logsumexp.h"

#include "kernels/fold_blocks_exponentials.h"
#include "kernels/reduce_column_exponentials.h"
#include "kernels/reduce_narrow_exponentials.h"
#include "kernels/reduce_wide_exponentials.h"
#include "runtime/kernels/segment_reduce/segment_reduce.h"

namespace raglan::ops {

TensorSpec plan(const SequenceLogsumexpArgs& args) { return one_row_per_sequence(args.x); }

void run(const Context& context, const SequenceLogsumexpArgs& args, const Tensor& out) {
  SegmentReduce{.reduction = Reduction::log_sum_exp,
                .x = Rows::of(args.x),
                .sequences = last_level(args.x.lod()),
                .out = Rows::of(out),
                .pad = args.pad_value.bits}
      .run(context, {kernels::reduce_wide_exponentials, kernels::reduce_narrow_exponentials,
                     kernels::reduce_column_exponentials, kernels::fold_blocks_exponentials});
}

}  // namespace raglan::ops
