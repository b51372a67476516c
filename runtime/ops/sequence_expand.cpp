#include "host/sequence_expand.h"

#include <algorithm>

#include "runtime/kernels/row_moves/sequence_map.h"
#include "runtime/kernels/row_moves/short_runs.h"

namespace raglan::ops {
namespace {

const LodLevel& repeats_in(const SequenceExpandArgs& args) {
  const Lod& lod = args.y.lod();
  if (args.ref_level >= lod.depth()) {
    refuse(StatusCode::invalid_argument, "ref_level is {}, but the LoD of y has levels 0 to {}",
           args.ref_level, lod.depth() - 1);
  }
  return args.ref_level < 0 ? last_level(lod) : level_of(lod, static_cast<int>(args.ref_level));
}

/// Two small LoDs can expand to an arbitrarily large result, so its size is checked before anything is
/// allocated.
void check_expansion_fits(const Lod& lod, const LodLevel& repeats) {
  constexpr double surely_fits = 1 << 24;
  auto most = static_cast<double>(repeats.offsets.back());
  for (const auto& level : LodLevels::of(lod)) {
    most *= static_cast<double>(std::max<std::int64_t>(level->longest, 1));
  }
  if (most <= surely_fits) return;

  double entries = 0;
  double rows = 0;
  for (std::int64_t item = 0; item < repeats.entries(); ++item) {
    const auto times = static_cast<double>(repeats.length(item));
    std::int64_t begin = item;
    std::int64_t end = item + 1;
    for (const auto& level : LodLevels::of(lod)) {
      entries += times * static_cast<double>(end - begin);
      begin = level->offsets[begin];
      end = level->offsets[end];
    }
    rows += times * static_cast<double>(end - begin);
  }
  if (rows > max_extent) {
    refuse(StatusCode::too_large, "y asks for {} rows, but the limit is {}", rows, max_extent);
  }
  check_table_fits("the result's LoD", entries, 3 * sizeof(std::int64_t));
}

/// The item of `x` that a copy is made from.
std::int64_t item_of(const LodLevel& repeats, std::int64_t copy) {
  return std::ranges::upper_bound(repeats.offsets, copy) - repeats.offsets.begin() - 1;
}

}  // namespace

TensorSpec plan(const SequenceExpandArgs& args) {
  const Tensor& x = args.x;
  const LodLevel& repeats = repeats_in(args);
  if (item_count(x) != repeats.entries()) {
    refuse(StatusCode::invalid_shape, "x has {} item{s}, but level {} of y has size {}", item_count(x),
           args.ref_level < 0 ? args.y.lod().depth() - 1 : args.ref_level, repeats.entries());
  }
  const std::int64_t copies = repeats.offsets.back();
  if (copies > max_extent) {
    refuse(StatusCode::too_large, "y asks for {} copies, but the limit is {}", copies, max_extent);
  }
  if (x.lod().empty()) {
    return {x.dtype(), checked_shape("the result's shape", with_rows(x.shape(), copies), x.dtype())};
  }

  check_expansion_fits(x.lod(), repeats);
  const auto next_item = [ends = repeats.offsets.data() + 1,
                          item = std::int64_t{0}](std::int64_t copy) mutable {
    while (ends[item] <= copy) ++item;
    return item;
  };
  const Lod lod = select_entries(x.lod(), 0, copies, next_item);
  return {x.dtype(), checked_shape("the result's shape", with_rows(x.shape(), lod.rows()), x.dtype()), lod};
}

void run(const Context& context, const SequenceExpandArgs& args, const Tensor& out) {
  const Tensor& x = args.x;
  const LodLevel& repeats = repeats_in(args);
  if (x.lod().empty()) {
    map_sequences(context, SequenceMap::repeated, Rows::of(x), repeats, Rows::of(out));
    return;
  }
  const FirstRows first_rows(x.lod(), 0);
  GatheredRuns{out.lod(), 0, &repeats}.copy(
      context, Rows::of(x), Rows::of(out),
      [first_rows, &repeats](std::int64_t first, std::int64_t last, auto& runs) {
        const std::int64_t* const ends = repeats.offsets.data() + 1;
        for (std::int64_t copy = first, item = item_of(repeats, first); copy < last; ++item) {
          const std::int64_t begin = first_rows[item];
          const std::int64_t end = first_rows[item + 1];
          for (const std::int64_t stop = std::min(ends[item], last); copy < stop; ++copy) {
            runs.add(begin, end);
          }
        }
      });
}

}  // namespace raglan::ops
