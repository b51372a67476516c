// Wide loads and stores on a GPU.
#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/broadcast.h"
#include "schedules/common/grid.h"

namespace raglan::schedules {

/// Returns how many elements fit in the widest load or store, which is 16 bytes.
inline int wide_lanes(const Halide::Type& widest) { return 16 / widest.bytes(); }

/// Whether every row consists of whole, aligned vectors. A schedule may vectorize a tensor's loads or stores
/// only under this condition.
Halide::Expr is_vector_aligned(const Halide::OutputImageParam& buffer, int lanes);
Halide::Expr all_vector_aligned(const std::vector<Halide::OutputImageParam>& buffers, int lanes);

/// Like `thread_per_point`, but if all of `tensors` are vector-aligned, each thread takes one vector of the
/// first loop.
void thread_per_vector(const Halide::Stage& stage, const Loops& loops,
                       const std::vector<Halide::OutputImageParam>& tensors, int lanes, Scheduler& scheduler);

/// Schedules an elementwise `out`, with a vectorized program for each case that `broadcast` names, and a
/// scalar program for the rest.
void map_in_vectors(Halide::Func out, const std::vector<Halide::ImageParam>& operands, Scheduler& scheduler,
                    Broadcast broadcast = Broadcast::any_or_none);

}  // namespace raglan::schedules
