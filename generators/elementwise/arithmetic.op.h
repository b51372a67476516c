#pragma once

#include "generators/elementwise/shapes.h"

namespace raglan::decl {

inline const Op elementwise_add =
    binary_op("elementwise_add", "Adds two tensors, with broadcasting.", "`x + y`. Integers wrap.");

inline const Op elementwise_sub = binary_op(
    "elementwise_sub", "Subtracts one tensor from another, with broadcasting.", "`x - y`. Integers wrap.");

inline const Op elementwise_mul =
    binary_op("elementwise_mul", "Multiplies two tensors, with broadcasting.", "`x * y`. Integers wrap.");

inline const Op elementwise_max =
    binary_op("elementwise_max", "Takes the larger of two tensors, with broadcasting.",
              "`max(x, y)`, and NaN if either is NaN.");

inline const Op elementwise_min =
    binary_op("elementwise_min", "Takes the smaller of two tensors, with broadcasting.",
              "`min(x, y)`, and NaN if either is NaN.");

}  // namespace raglan::decl
