// How a GPU schedule makes its grid. It may have any number of loops, which a pass flattens into one
// dimension. All the grids of one kernel must have the same threads in a block.
#pragma once

#include <Halide.h>

#include <array>
#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// A list of loops, innermost first.
using Loops = std::vector<Halide::VarOrRVar>;

/// Gives each point of `loops` a thread. Neighbouring points of the first loop share a warp, whatever that
/// loop's extent.
void thread_per_point(Halide::Stage stage, const Loops& loops, Scheduler& scheduler);

/// Gives each point of `loops` a block, for the `gpu_threads` loops inside it. The caller gives the block's
/// `threads`, because Halide's own bound on them is loose when they are not constant.
void block_per_point(Halide::Stage stage, const Loops& loops, const std::array<Halide::Expr, 3>& threads,
                     Scheduler& scheduler);

}  // namespace raglan::schedules
