#pragma once

#include "generators/elementwise/shapes.h"

namespace raglan::decl {

inline const Op cast{
    .name = "cast",
    .summary = "Converts each element to another dtype.",
    .rule =
        "To a float: the nearest, ties to even, with overflow to infinity. From a float to an integer: "
        "toward zero, saturating, and NaN gives 0. Between integers: wraps. To `bool`: whether it is not 0.",
    .inputs = {elementwise_input(any_dtype)},
    .attrs = {{.name = "dtype", .type = AttrType::dtype, .doc = "The dtype of the result."}},
    .outputs = {{.layout = Layout::strided, .doc = "Has the shape and LoD of `x`."}}};

}  // namespace raglan::decl
