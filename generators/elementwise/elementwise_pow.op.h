#pragma once

#include "generators/elementwise/shapes.h"

namespace raglan::decl {

inline const Op elementwise_pow =
    binary_op("elementwise_pow", "Raises one tensor to the power of another, with broadcasting.",
              "`x` to the power `y`. Floats follow C's `pow`. Integer powers are exact and wrap, and a "
              "negative integer in `y` is refused.");

}  // namespace raglan::decl
