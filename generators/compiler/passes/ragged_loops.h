// Halide's loops have fixed extents. It can trim one by a `where` that reads data, but leaves clamps around
// the loop and the test inside it, which together cost more than a short sequence does.
#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Ends the loop over `r` at `end`, which may depend on data and on outer loops, and must lie within the
/// loop's range. The schedule may not split that loop.
void stop_at(Halide::RDom& domain, const Halide::RVar& r, const Halide::Expr& end);

/// Gives each such loop its exact extent.
void add_ragged_loop_pass(const Halide::Pipeline& pipeline);

/// Makes each an ordinary `where` instead, which any schedule may split or reorder.
void use_plain_conditions(const Halide::Pipeline& pipeline);

}  // namespace raglan::gen
