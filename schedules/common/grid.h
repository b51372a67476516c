// Halide's grids have at most three dimensions, of which only x goes past 65,535 blocks, and its `fuse` loses
// the bounds of any stage computed inside. So schedules mark loops as parallel, and these join them
// afterwards.
#pragma once

#include <Halide.h>

#include <array>
#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// Innermost first.
using Loops = std::vector<Halide::VarOrRVar>;

/// Gives each point of `loops` a thread. Neighbours in the first loop share a warp, whatever its extent.
void thread_per_point(Halide::Stage stage, const Loops& loops, Scheduler& scheduler);

/// Gives each point of `loops` a block of `threads`, for the loops over threads inside. Halide's own bound on
/// those is loose when they are not constant.
void block_per_point(Halide::Stage stage, const Loops& loops, const std::array<Halide::Expr, 3>& threads,
                     Scheduler& scheduler);

}  // namespace raglan::schedules
