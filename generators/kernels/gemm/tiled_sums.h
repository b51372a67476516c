// The sums of a GEMM on a GPU. Each thread block stages tiles of both operands in shared memory.
#pragma once

#include "generators/compiler/passes/multiply_add.h"
#include "generators/kernels/gemm/constants.h"
#include "generators/support/lane_index.h"
#include "generators/support/literal.h"
#include "schedules/gemm/stages.h"

namespace raglan::gen {

/// Defines `sums(column, gate, row, batch)`. Each block of K is summed sequentially, and the blocks are added
/// in order, so the bits do not depend on `shape`. `left` and `right` may be called for any row of a thread
/// block, even past the edge, but k is always below `k_size`, and the column below `width`.
inline schedules::TiledSums tiled_sums(
    const schedules::TileShape& shape, const Halide::Expr& k_size, const Halide::Expr& width,
    const std::function<Halide::Expr(const LaneIndex& k, const Halide::Var& row, const Halide::Var& batch)>&
        left,
    const std::function<Halide::Expr(const LaneIndex& column, const Halide::Var& gate, const Halide::Expr& k,
                                     const Halide::Var& batch)>& right) {
  schedules::TiledSums stages{.shape = shape};
  const auto [column, gate, row, batch, k] =
      std::tuple(stages.column, stages.gate, stages.row, stages.batch, stages.k);
  const LaneIndex k_index = LaneIndex::of(k, shape.lanes);
  const Halide::Expr value = left(k_index.below(k_size), row, batch);
  const Halide::Expr zero = literal(value.type(), 0);
  stages.left(k, row, batch) = select(k_index.first < k_size, value, zero);
  stages.right(column, gate, k, batch) =
      select(k < k_size,
             right(LaneIndex::of(column, shape.lanes).below(width), gate, min(k, k_size - 1), batch), zero);

  const Halide::Var block("k_block");
  const int tiles_in_block = gemm_k_block / shape.depth;
  stages.in_block = Halide::RDom(0, shape.depth, 0, tiles_in_block, "in_block");
  stop_at(stages.in_block, stages.in_block.y,
          min((k_size - 1) / shape.depth + 1 - block * tiles_in_block, tiles_in_block));
  const Halide::Expr at = block * gemm_k_block + stages.in_block.y * shape.depth + stages.in_block.x;
  Halide::FuncRef partial = stages.partial(column, gate, row, batch, block);
  partial = zero;
  partial = multiply_add(stages.left(at, row, batch), stages.right(column, gate, at, batch), partial);

  stages.blocks = Halide::RDom(0, (k_size - 1) / gemm_k_block + 1, "blocks");
  stages.sums(column, gate, row, batch) = zero;
  stages.sums(column, gate, row, batch) += stages.partial(column, gate, row, batch, stages.blocks);
  return stages;
}

}  // namespace raglan::gen
