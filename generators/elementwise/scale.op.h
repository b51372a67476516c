#pragma once

#include "generators/elementwise/shapes.h"

namespace raglan::decl {

inline const Op scale{
    .name = "scale",
    .summary = "Multiplies each element by one number and adds another.",
    .rule =
        "`x * scale + bias`, or `(x + bias) * scale`. An integer dtype must hold both numbers exactly, "
        "and wraps.",
    .inputs = {elementwise_input(numbers)},
    .attrs = {{.name = "scale",
               .type = AttrType::element,
               .dtype_of = "x",
               .conversion = Conversion::operand,
               .default_value = "1",
               .doc = "The factor."},
              {.name = "bias",
               .type = AttrType::element,
               .dtype_of = "x",
               .conversion = Conversion::operand,
               .default_value = "0",
               .doc = "The number to add."},
              {.name = "bias_after_scale",
               .type = AttrType::boolean,
               .default_value = "true",
               .doc = "Whether to multiply first."}},
    .outputs = {like_x_in_place}};

}  // namespace raglan::decl
