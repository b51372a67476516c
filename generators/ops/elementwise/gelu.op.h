#pragma once

#include "generators/ops/elementwise/shapes.h"

namespace raglan::decl {

inline const Choices approximations{.type = "GeluApproximation", .values = {"none", "tanh"}};

inline const Op gelu{
    .name = "gelu",
    .summary = "Applies the Gaussian error linear unit (GELU) to each element.",
    .formula = R"(`out` = \frac{`x`}{2} \cdot (1 + \text{erf}(\frac{`x`}{\sqrt{2}})))",
    .rule =
        "With `tanh`, the last term is tanh(sqrt(2 / pi) (x + 0.044715 x^3)) instead. A finite element gives "
        "a finite result, and -inf gives NaN. A result whose magnitude is below about 1e-37 may be 0.",
    .inputs = {elementwise_input(floats)},
    .attrs = {{.name = "approximate",
               .type = AttrType::choice,
               .choices = &approximations,
               .default_value = "none",
               .doc = "Whether to use the exact form or the tanh approximation."}},
    .outputs = {like_x_in_place("The result for each element.")},
    .gradient = {.rule = "`x` gets g times the derivative of the form that `approximate` names.",
                 .needs = {"x"}},
    .page = {.picture = Picture::mapped,
             .rounded = true,
             .examples = {{"The exact form", "gelu([-2, 0, 2])"},
                          {"The tanh approximation", "gelu([-2, 0, 2], approximate=tanh)"}},
             .edge_cases = {{"NaN and infinity", "gelu([nan, -inf, inf])"},
                            {"Empty", "gelu([])"},
                            {"In place", "x = [-2, 2]; gelu(x, out=x)"}},
             .paddle = {"gelu"},
             .mxnet = {"LeakyReLU", "It takes \"gelu\" as its type, and has only the exact form."},
             .pytorch = {"torch.nn.functional.gelu"},
             .onnx = {"Gelu"}}};

}  // namespace raglan::decl
