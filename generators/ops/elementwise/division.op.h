#pragma once

#include "generators/ops/elementwise/shapes.h"

namespace raglan::decl {

inline const Op elementwise_div = binary_op(
    "[[10, 20], [30, 40]], [2, 10]",
    {.name = "elementwise_div",
     .summary = "Divides one tensor by another, with broadcasting.",
     .formula = R"(`out` = \frac{`x`}{`y`})",
     .rule = "Integers round toward zero, and an integer zero in `y` is refused.",
     .gradient = {.rule = "`x` gets g / y, and `y` gets -g x / y^2. Each gradient is summed over the "
                          "dimensions along which its operand was broadcast.",
                  .needs = {"x", "y"}},
     .traits = {.math = Math::division},
     .page = {
         .examples = {{"Integers", "elementwise_div(int32([7, -7]), int32(2))",
                       "`elementwise_floordiv` rounds down instead."}},
         .edge_cases = {{"A float zero", "elementwise_div([1, -1, 0], 0)"},
                        {"The lowest integer over -1", "elementwise_div(int32([-2147483648]), int32(-1))"}},
         .refusals = {{"An integer zero", "elementwise_div(int32(6), int32([3, 0]))"}},
         .paddle = {"elementwise_div"},
         .mxnet = {"broadcast_div"},
         .pytorch = {"torch.div", "Integers give floats, unless \"rounding_mode\" is set."},
         .onnx = {"Div"}}});

inline const Op elementwise_floordiv = binary_op(
    "[[7, 17], [27, 37]], [2, 10]",
    {.name = "elementwise_floordiv",
     .summary = "Divides and rounds down, with broadcasting.",
     .formula = R"(`out` = \left\lfloor \frac{`x`}{`y`} \right\rfloor)",
     .rule = "This is Python's `x // y`. A float zero in `y` gives the IEEE quotient, and an integer zero is "
             "refused.",
     .gradient = {.rule = "Both operands get zeros."},
     .traits = {.math = Math::floor_division},
     .page = {.examples = {{"Signs", "elementwise_floordiv(int32([7, -7, 7, -7]), int32([2, 2, -2, -2]))"}},
              .edge_cases = {{"A float zero", "elementwise_floordiv([1, -1, 0], 0)"}},
              .refusals = {{"An integer zero", "elementwise_floordiv(int32(6), int32([3, 0]))"}},
              .paddle = {"elementwise_floordiv", "It takes only integers, and rounds toward zero."},
              .pytorch = {"torch.floor_divide"}}});

inline const Op elementwise_mod = binary_op(
    "[[7, 17], [27, 37]], [4, 10]",
    {.name = "elementwise_mod",
     .summary = "Takes the remainder of a division that rounds down, with broadcasting.",
     .formula = R"(`out` = `x` - `y` \cdot \left\lfloor \frac{`x`}{`y`} \right\rfloor)",
     .rule = "This is Python's `x % y`, which has the sign of `y`. A float zero in `y` gives NaN, and an "
             "integer zero is refused.",
     .gradient = {.rule = "`x` gets g, and `y` gets -g floor(x / y). Each gradient is summed over the "
                          "dimensions along which its operand was broadcast.",
                  .needs = {"x", "y"}},
     .traits = {.math = Math::floor_modulo},
     .page = {
         .examples = {{"Signs", "elementwise_mod(int32([7, -7, 7, -7]), int32([2, 2, -2, -2]))"}},
         .edge_cases = {{"A float zero", "elementwise_mod([1], 0)"}},
         .refusals = {{"An integer zero", "elementwise_mod(int32(6), int32([3, 0]))"}},
         .paddle = {"elementwise_mod",
                    "An integer remainder has the sign of `x`. It swaps the operands when `y` has the higher "
                    "rank."},
         .mxnet = {"broadcast_mod", "A zero divisor gives 0."},
         .pytorch = {"torch.remainder"},
         .onnx = {
             "Mod",
             "With \"fmod\" set, which floats need before opset 28, the remainder has the sign of `x`."}}});

}  // namespace raglan::decl
