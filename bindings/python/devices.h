// Chooses the context and the stream that a call runs in, and moves tensors between devices.
#pragma once

#include "bindings/python/convert.h"

namespace raglan::python {

/// Returns the context that all CPU calls share. `set_num_threads` replaces it. The caller must hold the GIL.
Context& cpu_context();
/// Returns the context for a call on `device`, in this thread's current stream. The caller must hold the GIL.
Context context_on(Device device);

/// Returns an owner that also keeps alive the object that `raglan.stream` was given for the device, if any.
std::shared_ptr<const void> with_current_stream(Device device, std::shared_ptr<const void> owner);

/// Another library can read a shared output at any time, without calling Raglan. So this waits for the checks
/// that the output depends on, and for the work itself if that library may be in another stream. It releases
/// the GIL.
void finish_if_shared(const Tensor& out);

/// Returns a copy of the tensor on `device`, or the tensor itself if it is there. It releases the GIL.
Tensor move_to_device(Device device, Tensor tensor);

/// Returns a contiguous copy of the tensor on the same device. It releases the GIL.
Tensor clone(const Tensor& shared);

}  // namespace raglan::python
