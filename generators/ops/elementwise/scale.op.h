#pragma once

#include "generators/ops/elementwise/shapes.h"

namespace raglan::decl {

inline const Op scale{
    .name = "scale",
    .summary = "Multiplies each element by one number and adds another.",
    .formula = R"(`out` = `x` \cdot `scale` + `bias`)",
    .rule =
        "Without `bias_after_scale` it is `(x + bias) * scale`. An integer dtype must hold both numbers "
        "exactly, and wraps.",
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
    .outputs = {like_x_in_place("The scaled elements.")},
    .gradient = {.rule = "`x` gets g times `scale`."},
    .page = {.examples = {{"Multiply, then add", "scale([1, 2, 3], scale=10, bias=1)"},
                          {"Add, then multiply",
                           "scale([1, 2, 3], scale=10, bias=1, bias_after_scale=false)"}},
             .edge_cases = {{"NaN and infinity", "scale([nan, inf], scale=0)"},
                            {"Empty", "scale([], scale=2)"},
                            {"In place", "x = [1, 2]; scale(x, scale=2, out=x)"}},
             .refusals = {{"A fraction for integers", "scale(int32([4]), scale=0.5)"}},
             .paddle = {"scale", "For integers it truncates `scale` and `bias`."}},
};

}  // namespace raglan::decl
