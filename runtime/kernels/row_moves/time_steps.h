// Moves a batch between its own order and time-major order, for the entries that a rank table ranks.
#pragma once

#include <raglan/rank_table.h>
#include <raglan/tensor.h>

#include "generators/kernels/row_moves/variants.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// Returns the entries of the level below the ranked level that make up time step `step`, in the table's
/// order.
std::vector<std::int64_t> children_at_step(const RankTable& table, std::int64_t step);

/// All the tensors must be contiguous. At the ranked level, `batch_lod` must have the same lengths as the
/// table.
void move_steps(const Context& context, const RankTable& table, const Lod& batch_lod, const Tensor& batch,
                const TensorList& steps, StepMove move);

}  // namespace raglan

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

[[gnu::weak]] void move_steps(const Context& context, const RankTable& table, const Lod& batch_lod,
                              Rows batch, const TensorList& steps, StepMove move);

}  // namespace raglan::gpu
