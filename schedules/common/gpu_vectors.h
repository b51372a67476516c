// Wide loads and stores on a GPU.
#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/grid.h"

namespace raglan::schedules {

/// How many elements make the widest load or store, which has 16 bytes.
inline int wide_lanes(const Halide::Type& widest) { return 16 / widest.bytes(); }

/// Whether every row is whole, aligned vectors. Only then may a schedule vectorize what moves a tensor.
Halide::Expr holds_vectors(const Halide::OutputImageParam& buffer, int lanes);
Halide::Expr all_hold_vectors(const std::vector<Halide::OutputImageParam>& buffers, int lanes);

/// `thread_per_point`, but with a vector of the first loop for each thread if all of `tensors` hold vectors.
void thread_per_vector(const Halide::Stage& stage, const Loops& loops,
                       const std::vector<Halide::OutputImageParam>& tensors, int lanes, Scheduler& scheduler);

/// The same, for an `out` that reads each of `operands` at its own position. One of several may repeat along
/// a row.
void map_in_vectors(Halide::Func out, const std::vector<Halide::ImageParam>& operands, Scheduler& scheduler);

}  // namespace raglan::schedules
