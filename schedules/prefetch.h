// Halide's own `prefetch` asks for a whole region at once, and stays within what a loop is known to touch.
// These ask for one more cache line beside each that vector code reads or writes, wherever that may lie.
#pragma once

#include <string>

#include "schedules/scheduler.h"

namespace raglan::schedules {

/// Asks for the place `elements` further on in `buffer`.
void prefetch_ahead(Scheduler& scheduler, const std::string& buffer, const Halide::Expr& elements);

/// Asks for the place in `buffer` that the loop over `variable` will reach after `iterations` more.
void prefetch_for_later(Scheduler& scheduler, const std::string& buffer, const Halide::VarOrRVar& variable,
                        const Halide::Expr& iterations);

}  // namespace raglan::schedules
