// Lets one thread's calls run on another library's OpenMP threads. `raglan.torch` does that for PyTorch's.
#pragma once

#include <raglan/context.h>

namespace raglan::python {

/// Returns the context for this thread's CPU calls, or null if it is not borrowing threads.
const Context* borrowed_context();

}  // namespace raglan::python
