// The sums of a GEMM on a GPU. Each thread block stages tiles of both operands in shared memory.
#pragma once

#include "generators/compiler/passes/multiply_add.h"
#include "generators/kernels/gemm/constants.h"
#include "generators/support/kernel.h"
#include "generators/support/literal.h"
#include "schedules/gemm/stages.h"

namespace raglan::gen {

/// Defines `sums(column, gate, row, batch)`. Each tile of K has a partial sum, and those are added in order.
/// `left` and `right` may be called for any row and column of a block, even past the edge, but k is always
/// below `k_size`.
inline schedules::TiledSums tiled_sums(
    const Halide::Expr& k_size,
    const std::function<Halide::Expr(const Halide::Expr& k, const Halide::Var& row,
                                     const Halide::Var& batch)>& left,
    const std::function<Halide::Expr(const Halide::Var& column, const Halide::Var& gate,
                                     const Halide::Expr& k, const Halide::Var& batch)>& right) {
  schedules::TiledSums stages{.k_in_tile = Halide::RDom(0, gpu_tile_k, "k_in_tile"),
                              .tile = Halide::RDom(0, (k_size - 1) / gpu_tile_k + 1, "tile")};
  const auto [column, gate, row, batch, k] =
      std::tuple(stages.column, stages.gate, stages.row, stages.batch, stages.k);
  const Halide::Expr readable = min(k, k_size - 1);
  const Halide::Expr value = left(readable, row, batch);
  const Halide::Expr zero = literal(value.type(), 0);
  stages.left(k, row, batch) = select(k < k_size, value, zero);
  stages.right(column, gate, k, batch) = select(k < k_size, right(column, gate, readable, batch), zero);

  const Halide::Var tile("tile");
  const Halide::Expr at = tile * gpu_tile_k + stages.k_in_tile;
  Halide::FuncRef partial = stages.partial(column, gate, row, batch, tile);
  partial = zero;
  partial = multiply_add(stages.left(at, row, batch), stages.right(column, gate, at, batch), partial);
  stages.sums(column, gate, row, batch) = zero;
  stages.sums(column, gate, row, batch) += stages.partial(column, gate, row, batch, stages.tile);
  return stages;
}

/// Clamps a row or a column, so that a thread past the edge reads the last one.
Halide::Expr clamp_to_edge(const auto& buffer, int d, const Halide::Expr& index) {
  return inside(buffer, d, min(index, buffer.dim(d).max()));
}

}  // namespace raglan::gen
