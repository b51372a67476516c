// On a GPU, rows always move by a gather or a scatter with an index for each row. The host builds only a
// small table, with an entry for each sequence or time step, and a kernel expands that table into the row
// indices.
#include <algorithm>

#include "generators/kernels/row_moves/variants.h"
#include "kernels/locate_rows.h"
#include "kernels/map_sequences_gpu.h"
#include "runtime/core/ranking.h"
#include "runtime/device/tables.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/row_moves/copy_runs.h"
#include "runtime/kernels/row_moves/gather_rows.h"
#include "runtime/kernels/row_moves/sequence_map.h"
#include "runtime/kernels/row_moves/time_steps.h"

namespace raglan::gpu {
namespace {

using Indices = std::span<const std::int32_t>;

void gather(const Context& context, Rows from, Indices indices, Rows to, Absent absent = {}) {
  gather_rows(context, from, Rows::of(indices), to, absent);
}

template <End end>
struct EndRows : Table {
  EndRows(const Context& context, const LodLevel& level) : Table(context, rows_of(level)) {}

  static Numbers rows_of(const LodLevel& level) {
    Numbers rows(level.entries());
    find_end_rows(level, end, rows);
    return rows;
  }
};

struct RankedItems : Table {
  RankedItems(const Context& context, const RankTable& table)
      : Table(context, Numbers(table.indices().begin(), table.indices().end())) {}
};

/// The input of `locate_rows`: groups of rows that are contiguous in one tensor, and where each starts in
/// another tensor.
struct Groups {
  RowMap map = RowMap::by_runs;
  Numbers bounds{0}, starts{};

  void add_rows(std::int64_t count) { bounds.push_back(static_cast<std::int32_t>(bounds.back() + count)); }

  /// Adds the rows that one entry of a LoD level covers, as one group.
  void add_run(const Lod& lod, int level, std::int64_t entry) {
    const std::int64_t begin = FirstRows(lod, level)[entry];
    const std::int64_t end = FirstRows(lod, level)[entry + 1];
    if (begin == end) return;
    starts.push_back(static_cast<std::int32_t>(begin));
    add_rows(end - begin);
  }
};

Groups ranked_runs(const RankTable& table, const Lod& lod) {
  Groups groups;
  for (const std::int64_t item : table.indices()) groups.add_run(lod, 0, item);
  return groups;
}

/// `nested` is the batch's LoD if it has levels below the ranked level, and is empty otherwise.
Groups time_steps(const RankTable& table, const Lod& nested) {
  Groups groups{.map = nested.empty() ? RowMap::by_steps : RowMap::by_runs};
  const std::vector<std::int64_t>& offsets = last_level(table.lod()).offsets;
  for (std::int64_t t = 0; t < table.longest(); ++t) {
    const std::span<const std::int64_t> alive = table.indices().first(table.longer_than(t));
    if (!nested.empty()) {
      for (const std::int64_t entry : alive) groups.add_run(nested, table.level() + 1, offsets[entry] + t);
      continue;
    }
    groups.add_rows(std::ssize(alive));
    if (t > 0) continue;
    for (const std::int64_t entry : alive) groups.starts.push_back(static_cast<std::int32_t>(offsets[entry]));
  }
  return groups;
}

template <Groups (*groups_of)(const RankTable&, const Lod&)>
class RowIndexPlan {
 public:
  RowIndexPlan(const Context& context, const RankTable& table, const Lod& lod)
      : RowIndexPlan(context, groups_of(table, lod)) {}

  /// For each row of the tensor in which the groups are contiguous, writes its row index in the other tensor.
  static void find(const Context& context, const RankTable& table, const Lod& lod,
                   std::span<std::int32_t> row_indices) {
    const auto plan =
        cached<RowIndexPlan>(Ranking::device_plans_of(table), {.lod = lod}, context, table, lod);
    Launcher{context}(
        kernels::locate_rows(plan->map_),
        {.bounds = plan->bounds_.buffer(), .starts = plan->starts_.buffer(), .out = Buffer(row_indices)});
  }

 private:
  RowIndexPlan(const Context& context, const Groups& groups)
      : map_(groups.map), bounds_(context, groups.bounds), starts_(context, groups.starts) {}

  RowMap map_;
  Table bounds_, starts_;
};

}  // namespace

void locate_runs(const Context& context, Indices bounds, Indices starts,
                 std::span<std::int32_t> row_indices) {
  Launcher{context}(kernels::locate_rows(RowMap::by_runs),
                    {.bounds = Buffer(bounds), .starts = Buffer(starts), .out = Buffer(row_indices)});
}

void map_sequences(const Context& context, SequenceMap map, Rows x, const LodLevel& sequences, Rows out,
                   std::uint64_t filler) {
  const Launcher launch(context);
  const LodTable offsets = LodTable::of_offsets(context, sequences);
  const Scratch<std::int32_t> sequence_ids(context, out.count);
  launch(kernels::locate_rows(RowMap::sequence_ids), {.bounds = Buffer(offsets.span()),
                                                      .starts = Buffer(offsets.span()),
                                                      .out = Buffer(sequence_ids.span())});
  for_each_chunk(out, [&](std::int64_t begin, std::int64_t end) {
    launch(
        kernels::map_sequences_gpu(out.element_size(), map),
        {.x = x.buffer(),
         .offsets = Buffer(offsets.span()),
         .filler = filler,
         .sequence_ids = Buffer(sequence_ids.span()),
         .out = Buffer(out.row(begin), out.element_size(), {out.width, 1}, {end - begin, out.width, begin})});
  });
}

void gather_sequence_ends(const Context& context, const Tensor& x, End end, std::uint64_t filler,
                          const Tensor& out) {
  const LodLevel& level = last_level(x.lod());
  std::shared_ptr<const Table> rows;
  if (end == End::first) {
    rows = cached<EndRows<End::first>>(level.device_plans, {}, context, level);
  } else {
    rows = cached<EndRows<End::last>>(level.device_plans, {}, context, level);
  }
  gather(context, Rows::of(x), rows->span(), Rows::of(out), {.filler = filler});
}

void reorder(const Context& context, const Tensor& x, const RankTable& table, const Tensor& out) {
  if (out.elements() == 0) return;
  if (x.lod().empty()) {
    gather(context, Rows::of(x),
           cached<RankedItems>(Ranking::device_plans_of(table), {}, context, table)->span(), Rows::of(out));
    return;
  }
  const Scratch<std::int32_t> row_indices(context, out.shape()[0]);
  RowIndexPlan<ranked_runs>::find(context, table, x.lod(), row_indices.span());
  gather(context, Rows::of(x), row_indices.span(), Rows::of(out));
}

void move_steps(const Context& context, const RankTable& table, const Lod& batch_lod, Rows batch,
                const TensorList& steps, StepMove move) {
  const Scratch<std::int32_t> row_indices(context, batch.count);
  RowIndexPlan<time_steps>::find(context, table, batch_lod.depth() > table.level() + 1 ? batch_lod : Lod(),
                                 row_indices.span());

  // Steps that are adjacent in memory, as `lod_tensor_to_array` allocates them, share one launch.
  Indices rest = row_indices.span();
  for (auto step = steps.begin(); step != steps.end();) {
    Rows joined = Rows::of(*step);
    for (++step; step != steps.end() && (step->elements() == 0 || step->data() == joined.row(joined.count));
         ++step) {
      joined.count += step->shape()[0];
    }
    if (move == StepMove::out_of_batch) {
      gather(context, batch, rest, joined);
    } else {
      scatter_rows(context, joined, rest, batch);
    }
    rest = rest.subspan(joined.count);
  }
}

}  // namespace raglan::gpu
