#pragma once

#include "generators/ops/elementwise/shapes.h"

namespace raglan::decl {

inline const Op relu = unary_op(
    numbers, {.name = "relu",
              .summary = "Replaces negative elements with 0.",
              .formula = R"(`out` = \max(`x`, 0))",
              .rule = "NaN stays NaN.",
              .gradient = {.rule = "`x` gets g where `x` is above 0, and otherwise 0.", .needs = {"out"}},
              .page = {.examples = {{"A ragged batch", "relu(sequences([-2, 0.5], [3]))"}},
                       .edge_cases = {{"NaN and infinities", "relu([nan, -inf, inf])"}},
                       .paddle = {"relu"},
                       .mxnet = {"relu"},
                       .pytorch = {"torch.relu"},
                       .onnx = {"Relu"}}});

inline const Op abs = unary_op(
    numbers,
    {.name = "abs",
     .summary = "Takes the magnitude of each element.",
     .formula = "`out` = |`x`|",
     .rule = "The magnitude of the lowest integer does not fit its dtype, so that integer is unchanged.",
     .gradient = {.rule = "`x` gets g times the sign of `x`, which is 0 at 0.", .needs = {"x"}},
     .page = {.examples = {{"Both signs", "abs([-2, 0, 0.5])"}},
              .edge_cases = {{"NaN and infinities", "abs([nan, -inf, inf])"},
                             {"The lowest integer", "abs(int32([-2147483648]))"}},
              .paddle = {"abs"},
              .mxnet = {"abs"},
              .pytorch = {"torch.abs"},
              .onnx = {"Abs"}}});

inline const Op sigmoid =
    unary_op(floats, {.name = "sigmoid",
                      .summary = "Applies the logistic function to each element.",
                      .formula = R"(`out` = \frac{1}{1 + e^{-`x`}})",
                      .rule = "It saturates at 0 and 1, and keeps subnormal results.",
                      .gradient = {.rule = "`x` gets g times `out` times (1 - `out`).", .needs = {"out"}},
                      .page = {.rounded = true,
                               .examples = {{"Around 0", "sigmoid([-1, 0, 1])"}},
                               .edge_cases = {{"NaN and infinities", "sigmoid([nan, -inf, inf])"},
                                              {"Far from 0", "sigmoid([-1000, -90, 1000])"}},
                               .paddle = {"sigmoid"},
                               .mxnet = {"sigmoid"},
                               .pytorch = {"torch.sigmoid"},
                               .onnx = {"Sigmoid"}}});

inline const Op silu = unary_op(
    floats,
    {.name = "silu",
     .summary = "Multiplies each element by its sigmoid. It is also called Swish.",
     .formula = R"(`out` = \frac{`x`}{1 + e^{-`x`}})",
     .rule = "A finite element gives a finite result, and -inf gives NaN.",
     .gradient = {.rule = "`x` gets g s (1 + x (1 - s)), where s is the sigmoid of `x`.", .needs = {"x"}},
     .page = {.rounded = true,
              .examples = {{"Around 0", "silu([-1, 0, 1])"}},
              .edge_cases = {{"NaN and infinities", "silu([nan, -inf, inf])"},
                             {"Far from 0", "silu([-1000, 1000])"}},
              .paddle = {"swish"},
              .pytorch = {"torch.nn.functional.silu"},
              .onnx = {"Swish"}}});

inline const Op tanh =
    unary_op(floats, {.name = "tanh",
                      .summary = "Takes the hyperbolic tangent of each element.",
                      .formula = R"(`out` = \tanh(`x`))",
                      .rule = "It follows C's tanh over the whole range.",
                      .gradient = {.rule = "`x` gets g (1 - out^2).", .needs = {"out"}},
                      .page = {.rounded = true,
                               .examples = {{"Around 0", "tanh([-1, 0, 2])"}},
                               .edge_cases = {{"NaN and infinities", "tanh([nan, -inf, inf])"}},
                               .paddle = {"tanh"},
                               .mxnet = {"tanh"},
                               .pytorch = {"torch.tanh"},
                               .onnx = {"Tanh"}}});

inline const Op exp =
    unary_op(floats, {.name = "exp",
                      .summary = "Raises e to the power of each element.",
                      .formula = "`out` = e^{`x`}",
                      .rule = "It follows C's exp, with its subnormal and infinite results.",
                      .gradient = {.rule = "`x` gets g times `out`.", .needs = {"out"}},
                      .page = {.rounded = true,
                               .examples = {{"Around 0", "exp([-1, 0, 1])"}},
                               .edge_cases = {{"NaN and infinities", "exp([nan, -inf, inf])"},
                                              {"Far from 0", "exp([-90, 89])"}},
                               .paddle = {"exp"},
                               .mxnet = {"exp"},
                               .pytorch = {"torch.exp"},
                               .onnx = {"Exp"}}});

inline const Op log =
    unary_op(floats, {.name = "log",
                      .summary = "Takes the natural logarithm of each element.",
                      .formula = R"(`out` = \ln(`x`))",
                      .rule = "As in C, 0 gives -inf, and a negative number NaN.",
                      .gradient = {.rule = "`x` gets g / x.", .needs = {"x"}},
                      .traits = {.needs_positive_input = true},
                      .page = {.rounded = true,
                               .examples = {{"Positive numbers", "log([0.5, 1, 10])"}},
                               .edge_cases = {{"NaN and infinities", "log([nan, -inf, inf])"},
                                              {"0 and below", "log([0, -1])"}},
                               .paddle = {"log", "Its vector code loses NaN and infinity."},
                               .mxnet = {"log"},
                               .pytorch = {"torch.log"},
                               .onnx = {"Log"}}});

inline const Op sqrt =
    unary_op(floats, {.name = "sqrt",
                      .summary = "Takes the square root of each element.",
                      .formula = R"(`out` = \sqrt{`x`})",
                      .rule = "It is correctly rounded. A negative number gives NaN.",
                      .gradient = {.rule = "`x` gets g / (2 out).", .needs = {"out"}},
                      .traits = {.needs_positive_input = true},
                      .page = {.examples = {{"Positive numbers", "sqrt([0.25, 2, 9])"}},
                               .edge_cases = {{"NaN and infinities", "sqrt([nan, -inf, inf])"},
                                              {"0 and below", "sqrt([0, -1])"}},
                               .paddle = {"sqrt"},
                               .mxnet = {"sqrt"},
                               .pytorch = {"torch.sqrt"},
                               .onnx = {"Sqrt"}}});

}  // namespace raglan::decl
