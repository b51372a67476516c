#pragma once

#include "generators/elementwise/shapes.h"

namespace raglan::decl {

inline const Op clip{
    .name = "clip",
    .summary = "Limits each element to a range.",
    .rule =
        "`min(max(x, min), max)`. NaN stays NaN. The bounds are rounded to a float dtype and may be "
        "infinite, but not NaN; an integer dtype must hold them exactly.",
    .inputs = {elementwise_input(numbers, {.min = 1})},
    .attrs = {{.name = "min",
               .type = AttrType::element,
               .dtype_of = "x",
               .conversion = Conversion::bound,
               .doc = "The lower bound."},
              {.name = "max",
               .type = AttrType::element,
               .dtype_of = "x",
               .conversion = Conversion::bound,
               .doc = "The upper bound, no less than `min`."}},
    .outputs = {like_x_in_place}};

}  // namespace raglan::decl
