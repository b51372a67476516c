// Shares memory between tensors and NumPy arrays.
#pragma once

#include "bindings/python/convert.h"

namespace raglan::python {

/// Returns a NumPy view of the tensor. NumPy has no bfloat16, so such a tensor is viewed as its uint16 bits.
nb::object to_numpy(const Tensor& tensor);
/// Returns a read-only NumPy view of `values`. The view keeps `owner`, which owns the values, alive.
nb::object to_numpy(std::span<const std::int64_t> values, nb::handle owner);

}  // namespace raglan::python
