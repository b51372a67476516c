#include "host/sequence_concat.h"

#include <algorithm>
#include <deque>

#include "runtime/dispatch/parallel.h"
#include "runtime/kernels/row_moves/copy_runs.h"
#include "runtime/ops/common/joining.h"

namespace raglan::ops {

TensorSpec plan(const SequenceConcatArgs& args) {
  const TensorList& xs = args.xs;
  const Lod& first = first_of_nonempty(xs).lod();
  const Shape shape = joined_shape(xs, 0);
  check_same_depth(xs);
  std::vector<std::int64_t> offsets(first.sequences() + 1);
  for (std::size_t k = 0; k < xs.size(); ++k) {
    const Lod& lod = xs[k].lod();
    if (lod.sequences() != first.sequences()) {
      refuse(StatusCode::invalid_lod, "xs[{}] has {} sequence{s}, but xs[0] has {}", k, lod.sequences(),
             first.sequences());
    }
    for (int level = 0; level + 1 < lod.depth(); ++level) {
      if (!std::ranges::equal(lod.offsets(level), first.offsets(level))) {
        refuse(StatusCode::invalid_lod,
               "xs[{}] differs from xs[0] in LoD level {}, where only the last may differ", k, level);
      }
    }
    std::ranges::transform(offsets, last_level(lod).offsets, offsets.begin(), std::plus());
  }
  return {xs[0].dtype(), shape, with_last_level(first, std::move(offsets))};
}

void run(const Context& context, const SequenceConcatArgs& args, const Tensor& out) {
  const LodLevel& joined = last_level(out.lod());
  const Scratch<std::int64_t> next(ContextInternals::host_of(context), joined.entries());
  std::copy_n(joined.offsets.begin(), joined.entries(), next.data());
  std::deque<Runs> runs;
  for (const Tensor& x : args.xs) {
    const LodLevel& sequences = last_level(x.lod());
    runs.emplace_back(context, joined.entries(), &sequences);
    for (std::int64_t s = 0; s < joined.entries(); ++s) {
      runs.back().add(next[s], next[s] + sequences.length(s));
      next[s] += sequences.length(s);
    }
    runs.back().prepare();
  }
  const Rows result = Rows::of(out);
  const std::int64_t part = Runs::rows_in_part(context, result);
  if (part == 0 || joined.longest > 8 * part) {
    for (std::size_t k = 0; k < runs.size(); ++k) runs[k].scatter(Rows::of(args.xs[k]), result);
    return;
  }
  // All the inputs write to one part of the result while that part is in cache. A part consists of the
  // sequences that start in its rows.
  Threads(context).split(result.count, part, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    for (; begin < end; begin += part) {
      const auto first = std::ranges::lower_bound(joined.offsets, begin) - joined.offsets.begin();
      const auto last =
          std::ranges::lower_bound(joined.offsets, std::min(begin + part, end)) - joined.offsets.begin();
      for (std::size_t k = 0; k < runs.size(); ++k) {
        const std::vector<std::int64_t>& offsets = last_level(args.xs[k].lod()).offsets;
        runs[k].scatter_part(Rows::of(args.xs[k]), result, offsets[first], offsets[last]);
      }
    }
  });
}

}  // namespace raglan::ops
