#pragma once

#include "bindings/python/convert.h"

namespace raglan::python {

/// The context of every call on the CPU, which `set_num_threads` replaces. Hold the GIL.
Context& cpu_context();
/// That of a call on any device, in this thread's current stream there. Hold the GIL.
Context context_on(Device device);

/// The tensor on another device, or itself. It releases the GIL.
Tensor moved_to(Device device, Tensor tensor);

}  // namespace raglan::python
