#pragma once

#include "bindings/python/convert.h"

namespace raglan::python {

/// The context of every call on the CPU, which `set_num_threads` replaces. Hold the GIL.
Context& cpu_context();
/// That of a call on any device, in this thread's current stream there. Hold the GIL.
Context context_on(Device device);

/// Returns an owner that also keeps alive the object that `raglan.stream` was given for the device, if any.
std::shared_ptr<const void> with_current_stream(Device device, std::shared_ptr<const void> owner);

/// Another library can read a shared output at any time, without calling Raglan. So this waits for the checks
/// that the output depends on, and for the work itself if that library may be in another stream. It releases
/// the GIL.
void finish_if_shared(const Tensor& out);

/// The tensor on another device, or itself. It releases the GIL.
Tensor moved_to(Device device, Tensor tensor);

}  // namespace raglan::python
