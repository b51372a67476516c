#include "host/sequence_truncate.h"

#include "runtime/kernels/row_moves/copy_runs.h"

namespace raglan::ops {

TensorSpec plan(const SequenceTruncateArgs& args) {
  const Lod lod = truncated(args.x.lod(), args.max_length);
  return {args.x.dtype(), with_rows(args.x.shape(), lod.rows()), lod};
}

void run(const Context& context, const SequenceTruncateArgs& args, const Tensor& out) {
  const LodLevel& whole = last_level(args.x.lod());
  const LodLevel& kept = last_level(out.lod());
  Runs runs(context, whole.entries(), &whole);
  for (std::int64_t s = 0; s < whole.entries(); ++s) {
    const std::int64_t begin =
        args.keep == KeptEnd::first ? whole.offsets[s] : whole.offsets[s + 1] - kept.length(s);
    runs.add(begin, begin + kept.length(s));
  }
  runs.gather(Rows::of(args.x), Rows::of(out));
}

}  // namespace raglan::ops
