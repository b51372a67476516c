// Halide's GPU grids have at most three dimensions, and only x can have more than 65,535 blocks. Its `fuse`
// would flatten them, but loses the bounds of any stage that is computed inside. So a schedule marks its
// loops as parallel, and this pass flattens them after lowering.
#pragma once

#include <Halide.h>

#include <array>

namespace raglan::gen {

/// Turns each nest of parallel loops into a one-dimensional grid, whose blocks have `threads` in x, y and z.
/// If the innermost loop of a nest is marked `gpu_blocks`, each point gets a block. Otherwise each point gets
/// a thread.
///
/// One pass serves the whole pipeline, so further calls must give the same `threads`. Lowering throws if it
/// finds no nest.
void flatten_parallel_loops(Halide::Pipeline pipeline, const std::array<Halide::Expr, 3>& threads);

}  // namespace raglan::gen
