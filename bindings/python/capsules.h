// Imports and exports tensors as DLPack capsules.
#pragma once

#include "bindings/python/convert.h"

namespace raglan::python {

/// Implements `Tensor.__dlpack_device__`.
nb::tuple dlpack_device(Device device);

/// Implements `Tensor.__dlpack__`.
nb::object to_dlpack(const Tensor& source, nb::handle stream, nb::handle max_version, nb::handle dl_device,
                     nb::handle copy);

}  // namespace raglan::python
