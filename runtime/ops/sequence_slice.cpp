#include "host/sequence_slice.h"

#include "runtime/core/columns.h"
#include "runtime/kernels/row_moves/copy_runs.h"

namespace raglan::ops {

TensorSpec plan(const SequenceSliceArgs& args) {
  const Tensor& x = args.x;
  const LodLevel& sequences = last_level(x.lod());
  check_column("offset", args.offset, sequences.entries(), "sequence of x");
  check_column("length", args.length, sequences.entries(), "sequence of x");
  const HostColumn offset(args.offset);
  const HostColumn length(args.length);
  const Lod lod = with_last_level(
      x.lod(), offsets_from(sequences.entries(), [&](std::int64_t s) {
        const std::int64_t first = offset[s];
        const std::int64_t count = length[s];
        if (first < 0 || count < 0 || count > sequences.length(s) - first) {
          refuse(StatusCode::out_of_range,
                 "offset and length hold {} and {} at position {}, but that sequence of x has {} row{s}",
                 first, count, s, sequences.length(s));
        }
        return count;
      }));
  return {x.dtype(), with_rows(x.shape(), lod.rows()), lod};
}

void run(const Context& context, const SequenceSliceArgs& args, const Tensor& out) {
  const LodLevel& whole = last_level(args.x.lod());
  const LodLevel& kept = last_level(out.lod());
  const HostColumn offset(args.offset);
  Runs runs(context, whole.entries());
  for (std::int64_t s = 0; s < whole.entries(); ++s) {
    const std::int64_t begin = whole.offsets[s] + offset[s];
    runs.add(begin, begin + kept.length(s));
  }
  runs.gather(Rows::of(args.x), Rows::of(out));
}

}  // namespace raglan::ops
