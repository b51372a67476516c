// Software pipelining of a GPU loop that copies a tile to shared memory in each iteration. Halide loads a
// tile right before it is used, so the whole thread block waits for global memory every time.
#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Makes the loop over `r` load from global memory one iteration early, into registers, so that the loads
/// overlap the arithmetic. The loop must have at least one iteration, and must not write global memory.
/// Lowering throws if there is no such loop, if it loads nothing, or if a load is conditional or in an inner
/// loop.
void load_one_iteration_early(const Halide::Pipeline& pipeline, const Halide::RVar& r);

}  // namespace raglan::gen
