// Loops whose length depends on data. Halide can trim a loop by a `where` that reads data, but it leaves
// clamps around the loop and the test inside it. Together those cost more than the work on a short sequence.
#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Ends the loop over `r` at `end`, which may depend on data and on outer loops, and must lie within the
/// loop's range. The schedule may not split that loop.
void stop_at(Halide::RDom& domain, const Halide::RVar& r, const Halide::Expr& end);

/// Gives each loop that uses `stop_at` its exact extent. Call it after the algorithm is defined. Lowering
/// throws if a stage uses `stop_at` and its loop cannot be trimmed.
void add_ragged_loop_pass(const Halide::Pipeline& pipeline);

/// Turns each `stop_at` into an ordinary `where`, which an autoscheduler may split or reorder.
void use_plain_conditions(const Halide::Pipeline& pipeline);

}  // namespace raglan::gen
