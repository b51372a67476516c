// The sums of a matrix product on a GPU, whose blocks stage both operands in shared memory.
#pragma once

#include "generators/compiler/passes/multiply_add.h"
#include "generators/kernels/gemm/constants.h"
#include "generators/support/kernel.h"
#include "generators/support/literal.h"
#include "schedules/gemm/stages.h"

namespace raglan::gen {

/// Defines `sums(column, gate, row, batch)`: a chain for each tile of the terms, and then the tiles in
/// order. The operands are given any column and row of a block, and no term past `depth`.
inline schedules::TiledSums tiled_sums(
    const Halide::Expr& depth,
    const std::function<Halide::Expr(const Halide::Expr& term, const Halide::Var& row,
                                     const Halide::Var& batch)>& left,
    const std::function<Halide::Expr(const Halide::Var& column, const Halide::Var& gate,
                                     const Halide::Expr& term, const Halide::Var& batch)>& right) {
  schedules::TiledSums stages{.term_in_tile = Halide::RDom(0, gpu_tile_k, "term_in_tile"),
                              .tile = Halide::RDom(0, (depth - 1) / gpu_tile_k + 1, "tile")};
  const auto [column, gate, row, batch, term] =
      std::tuple(stages.column, stages.gate, stages.row, stages.batch, stages.term);
  const Halide::Expr readable = min(term, depth - 1);
  const Halide::Expr value = left(readable, row, batch);
  const Halide::Expr zero = literal(value.type(), 0);
  stages.left(term, row, batch) = select(term < depth, value, zero);
  stages.right(column, gate, term, batch) = select(term < depth, right(column, gate, readable, batch), zero);

  const Halide::Var tile("tile");
  const Halide::Expr at = tile * gpu_tile_k + stages.term_in_tile;
  Halide::FuncRef chain = stages.chain(column, gate, row, batch, tile);
  chain = zero;
  chain = multiply_add(stages.left(at, row, batch), stages.right(column, gate, at, batch), chain);
  stages.sums(column, gate, row, batch) = zero;
  stages.sums(column, gate, row, batch) += stages.chain(column, gate, row, batch, stages.tile);
  return stages;
}

/// The row or the column that a thread past the edge reads in place of its own.
Halide::Expr nearest(const auto& buffer, int d, const Halide::Expr& index) {
  return inside(buffer, d, min(index, buffer.dim(d).max()));
}

}  // namespace raglan::gen
