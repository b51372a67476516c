// Timed runs are so short that the operating system, or the host of a virtual machine, often puts all their
// threads on one core. The candidate that uses the fewest threads would then always win.
#pragma once

#include <raglan/context.h>

#include <vector>

namespace raglan::trial {

/// Pins this thread to one CPU, and the pools' threads to the others.
void pin_threads(const std::vector<Context>& contexts);

/// Returns whether two of the context's threads do nearly twice the work of one. It keeps trying for up to
/// `timeout_seconds`.
bool runs_in_parallel(const Context& context, double timeout_seconds);

}  // namespace raglan::trial
