// Sharing elements with NumPy, and with whatever speaks DLPack.
#pragma once

#include "bindings/python/convert.h"

namespace raglan::python {

/// Imports NumPy, and adds what the helpers in Python need.
void add_arrays(nb::module_& module);

/// A view. NumPy has no bfloat16, so that comes as its bits, in uint16.
nb::object to_numpy(const Tensor& tensor);
/// A read-only view of integers that `owner` keeps.
nb::object to_numpy(std::span<const std::int64_t> values, nb::handle owner);

nb::object to_capsule(const Tensor& tensor, bool versioned);

}  // namespace raglan::python
