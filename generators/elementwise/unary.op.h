#pragma once

#include "generators/elementwise/shapes.h"

namespace raglan::decl {

inline const Op relu =
    unary_op("relu", numbers, "Replaces negative elements with 0.", "`max(x, 0)`. NaN stays NaN.");

inline const Op abs =
    unary_op("abs", numbers, "Takes the magnitude of each element.",
             "`|x|`. The lowest integer has no magnitude in its dtype, and stays as it is.");

inline const Op sigmoid =
    unary_op("sigmoid", floats, "Applies the logistic function to each element.",
             "`1 / (1 + exp(-x))`. It saturates at 0 and 1, and keeps subnormal results.");

inline const Op tanh = unary_op("tanh", floats, "Takes the hyperbolic tangent of each element.",
                                "C's `tanh`, over the whole range.");

inline const Op exp = unary_op("exp", floats, "Raises e to the power of each element.",
                               "C's `exp`, with its subnormal and infinite results.");

inline const Op log = unary_op("log", floats, "Takes the natural logarithm of each element.",
                               "C's `log`: 0 gives -inf, and a negative number NaN.");

inline const Op sqrt = unary_op("sqrt", floats, "Takes the square root of each element.",
                                "C's `sqrt`: a negative number gives NaN.");

}  // namespace raglan::decl
