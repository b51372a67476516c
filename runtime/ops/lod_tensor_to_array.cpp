#include "host/lod_tensor_to_array.h"

#include "runtime/core/memory.h"
#include "runtime/kernels/row_moves/time_steps.h"

namespace raglan::ops {
namespace {

void check_same_lengths(const Lod& lod, const RankTable& table) {
  if (table.level() >= lod.depth()) {
    refuse(StatusCode::invalid_lod, "rank_table ranks level {}, but the LoD of x has levels 0 to {}",
           table.level(), lod.depth() - 1);
  }
  const LodLevel& level = level_of(lod, table.level());
  if (level.entries() != table.size()) {
    refuse(StatusCode::invalid_lod, "level {} of x has size {}, but rank_table has size {}", table.level(),
           level.entries(), table.size());
  }
  if (table.size() == 0 || &level == &last_level(table.lod())) return;
  for (std::int64_t entry = 0; entry < level.entries(); ++entry) {
    if (const std::int64_t ranked = last_level(table.lod()).length(entry); level.length(entry) != ranked) {
      refuse(StatusCode::invalid_lod, "entry {} of level {} has length {} in x, but {} in rank_table", entry,
             table.level(), level.length(entry), ranked);
    }
  }
}

}  // namespace

std::vector<TensorSpec> plan(const LodTensorToArrayArgs& args) {
  const auto& [x, table] = args;
  check_same_lengths(x.lod(), table);
  const int inner = table.level() + 1;
  const bool nested = inner < x.lod().depth();
  check_table_fits("the list of steps", static_cast<double>(table.longest()),
                   sizeof(TensorSpec) + sizeof(Tensor));
  std::vector<TensorSpec> steps(table.longest(), {x.dtype(), x.shape()});
  const std::span<const std::int64_t> lengths = table.lengths();
  std::int64_t alive = table.longer_than(0);
  for (std::int64_t t = 0; t < std::ssize(steps); ++t) {
    while (lengths[alive - 1] <= t) --alive;
    if (nested) steps[t].lod = select_entries(x.lod(), inner, children_at_step(table, t));
    steps[t].shape[0] = steps[t].lod.empty() ? alive : steps[t].lod.rows();
  }
  return steps;
}

void run(const Context& context, const LodTensorToArrayArgs& args, const TensorList& out) {
  move_steps(context, args.rank_table, args.x.lod(), args.x, out, StepMove::out_of_batch);
}

}  // namespace raglan::ops
