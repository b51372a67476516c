#include "host/sequence_sort.h"

#include "runtime/core/columns.h"
#include "runtime/kernels/sort/sort.h"

namespace raglan::ops {

SequenceSortPlan plan(const SequenceSortArgs& args) {
  check_column("x", args.x);
  return {.out = args.x.spec(), .index = {DType::int64, args.x.shape(), args.x.lod()}};
}

void run(const Context& context, const SequenceSortArgs& args, const Tensor& out, const Tensor& index) {
  const LodLevel& sequences = last_level(args.x.lod());
  SegmentSort{Rows::of(args.x), sequences, args.descending, sequences, Rows::of(out), Rows::of(index)}.run(
      context);
}

}  // namespace raglan::ops
