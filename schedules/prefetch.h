#pragma once

#include <string>

#include "schedules/scheduler.h"

namespace raglan::schedules {

/// Beside each cache line that vector code reads from or writes to `buffer`, asks for the one `elements`
/// further on. Halide's own `prefetch` stays within the region that a loop touches, and so stops at the end of
/// each sequence, which is where it is needed most.
void prefetch_ahead(Scheduler& scheduler, const std::string& buffer, const Halide::Expr& elements);

}  // namespace raglan::schedules
