// Moves a batch between its own order and time-major order, for the entries that a rank table ranks.
#pragma once

#include <raglan/rank_table.h>
#include <raglan/tensor.h>

#include "generators/kernels/row_moves/constants.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// The entries of the level below the table's that make up `step`, in the table's order.
std::vector<std::int64_t> children_at_step(const RankTable& table, std::int64_t step);

/// All the tensors are contiguous. The batch's LoD has the table's lengths at the table's level.
void move_steps(const Context& context, const RankTable& table, const Lod& batch_lod, const Tensor& batch,
                const TensorList& steps, StepMove move);

}  // namespace raglan

namespace raglan::gpu {

[[gnu::weak]] void move_steps(const Context& context, const RankTable& table, const Lod& batch_lod,
                              Rows batch, const TensorList& steps, StepMove move);

}  // namespace raglan::gpu
