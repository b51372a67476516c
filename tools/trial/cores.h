// Turns are so short that a system, or the host of a virtual one, often runs all their threads on one core.
// Then whatever avoids threads would win.
#pragma once

#include <raglan/context.h>

#include <vector>

namespace raglan::trial {

/// Gives this thread one CPU, and the pools' threads the rest.
void spread_threads(const std::vector<Context>& contexts);

/// Whether two of the context's threads do nearly twice the work of one, or come to within
/// `patience_seconds`.
bool runs_in_parallel(const Context& context, double patience_seconds);

}  // namespace raglan::trial
