#include "host/array_to_lod_tensor.h"

#include "runtime/kernels/row_moves/time_steps.h"

namespace raglan::ops {
namespace {

void check_steps(const TensorList& steps, const RankTable& table) {
  if (std::ssize(steps) != table.longest()) {
    refuse(StatusCode::invalid_shape, "x has {} step{s}, but the longest length in rank_table is {}",
           steps.size(), table.longest());
  }
  const std::span<const std::int64_t> lengths = table.lengths();
  std::int64_t alive = table.longer_than(0);
  for (std::int64_t t = 0; t < std::ssize(steps); ++t) {
    const Tensor& step = steps[t];
    const Tensor& first = steps[0];
    while (lengths[alive - 1] <= t) --alive;
    if (step.dtype() != first.dtype()) {
      refuse(StatusCode::invalid_dtype, "step {} of x has dtype {}, but step 0 has {}", t, step.dtype(),
             first.dtype());
    }
    if (!std::equal(step.shape().begin() + 1, step.shape().end(), first.shape().begin() + 1,
                    first.shape().end())) {
      refuse(StatusCode::invalid_shape,
             "step {} of x has shape {}, whose rows differ from those of step 0, {}", t, step.shape(),
             first.shape());
    }
    if (step.lod().depth() != first.lod().depth()) {
      refuse(StatusCode::invalid_lod, "step {} of x has {} LoD level{s}, but step 0 has {}", t,
             step.lod().depth(), first.lod().depth());
    }
    if (item_count(step) != alive) {
      refuse(StatusCode::invalid_shape, "step {} of x has {} item{s}, but rank_table has {} at that step", t,
             item_count(step), alive);
    }
  }
}

/// Builds the result's LoD: the rank table's levels, and below each ranked entry its item from each time
/// step.
Lod joined_lod(const TensorList& steps, const RankTable& table) {
  if (steps.empty() || steps[0].lod().empty()) return table.lod();
  std::vector<std::int64_t> ranks(table.size());
  for (std::int64_t rank = 0; rank < table.size(); ++rank) ranks[table.indices()[rank]] = rank;
  LodBuilder inner(steps[0].lod().depth());
  for (const std::int64_t rank : ranks) {
    for (std::int64_t t = 0; t < table.lengths()[rank]; ++t) inner.append(steps[t].lod(), 0, rank, rank + 1);
  }
  return std::move(inner).finish(table.lod());
}

}  // namespace

TensorSpec plan(const ArrayToLodTensorArgs& args) {
  const auto& [steps, table] = args;
  check_steps(steps, table);
  const Lod lod = joined_lod(steps, table);
  if (steps.empty()) return {DType::float32, Shape({0}), lod};
  return {steps[0].dtype(), with_rows(steps[0].shape(), lod.rows()), lod};
}

void run(const Context& context, const ArrayToLodTensorArgs& args, const Tensor& out) {
  move_steps(context, args.rank_table, out.lod(), out, args.x, StepMove::into_batch);
}

}  // namespace raglan::ops
