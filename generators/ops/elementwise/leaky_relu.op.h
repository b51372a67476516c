#pragma once

#include "generators/ops/elementwise/shapes.h"

namespace raglan::decl {

inline const Op leaky_relu{
    .name = "leaky_relu",
    .summary = "Keeps each positive element, and scales the others.",
    .rule = "`out` is `x` where that is above 0, and otherwise `alpha * x`.",
    .form = Form::elementwise,
    .inputs = {elementwise_input(floats)},
    .attrs = {{.name = "alpha",
               .type = AttrType::element,
               .dtype_of = "x",
               .conversion = Conversion::operand,
               .default_value = "0.01",
               .doc = "The slope below 0."}},
    .outputs = {like_x_in_place("The result for each element.")},
    .gradient = {.rule = "`x` gets g where `x` is above 0, and otherwise g times `alpha`.", .needs = {"x"}},
    .page = {.picture = Picture::mapped,
             .examples = {{"A slope of a quarter", "leaky_relu([-4, 0, 3], alpha=0.25)"}},
             .edge_cases = {{"NaN and infinity", "leaky_relu([nan, -inf, inf])"},
                            {"Empty", "leaky_relu([])"},
                            {"In place", "x = [-2, 2]; leaky_relu(x, alpha=0.5, out=x)"}},
             .paddle = {"leaky_relu", "Unless it is given, `alpha` is 0.02."},
             .mxnet = {"LeakyReLU", "Unless it is given, \"slope\" is 0.25."},
             .pytorch = {"torch.nn.functional.leaky_relu"},
             .onnx = {"LeakyRelu"}}};

}  // namespace raglan::decl
