#include "host/sequence_truncate.h"

#include "runtime/kernels/row_moves/short_runs.h"

namespace raglan::ops {

TensorSpec plan(const SequenceTruncateArgs& args) {
  const Lod lod = truncated(args.x.lod(), args.max_length);
  return {args.x.dtype(), with_rows(args.x.shape(), lod.rows()), lod};
}

void run(const Context& context, const SequenceTruncateArgs& args, const Tensor& out) {
  const LodLevel& whole = last_level(args.x.lod());
  const std::int64_t* const offsets = whole.offsets.data();
  const std::int64_t most = args.max_length;
  const bool keeps_first = args.keep == KeptEnd::first;
  GatheredRuns{out.lod(), out.lod().depth() - 1, &whole}.copy(
      context, Rows::of(args.x), Rows::of(out), [=](std::int64_t first, std::int64_t last, auto& runs) {
        for (std::int64_t s = first; s < last; ++s) {
          const std::int64_t kept = std::min(offsets[s + 1] - offsets[s], most);
          const std::int64_t begin = keeps_first ? offsets[s] : offsets[s + 1] - kept;
          runs.add(begin, begin + kept);
        }
      });
}

}  // namespace raglan::ops
