#pragma once

#include "generators/elementwise/shapes.h"

namespace raglan::decl {

inline const Op elementwise_div =
    binary_op("elementwise_div", "Divides one tensor by another, with broadcasting.",
              "`x / y`. Integers round toward zero, the lowest integer over -1 is itself, and an integer "
              "zero in `y` is refused.");

inline const Op elementwise_floordiv = binary_op(
    "elementwise_floordiv", "Divides and rounds down, with broadcasting.",
    "Python's `x // y`. A float zero in `y` gives the IEEE quotient, and an integer zero is refused.");

inline const Op elementwise_mod =
    binary_op("elementwise_mod", "Takes the remainder of a division that rounds down, with broadcasting.",
              "Python's `x % y`, which has the sign of `y`. A float zero in `y` gives NaN, and an integer "
              "zero is refused.");

}  // namespace raglan::decl
