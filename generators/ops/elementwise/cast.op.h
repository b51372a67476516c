#pragma once

#include "generators/ops/elementwise/shapes.h"

namespace raglan::decl {

inline const Op cast{
    .name = "cast",
    .summary = "Converts each element to another dtype.",
    .rule =
        "A cast to a float rounds to the nearest value, with ties to even, and overflows to infinity. A cast "
        "from a float to an integer rounds toward zero and saturates, and NaN gives 0. A cast between "
        "integers wraps. A cast to `bool` is true for any value but 0.",
    .inputs = {elementwise_input(any_dtype)},
    .attrs = {{.name = "dtype", .type = AttrType::dtype, .doc = "The dtype of the result."}},
    .outputs = {{.dtype_of = "dtype",
                 .shape_of = "x",
                 .lod = {LodRule::kept},
                 .layout = Layout::strided,
                 .doc = "The converted elements."}},
    .gradient = {.rule = "From one float dtype to another, `x` gets g, cast back."},
    .page = {
        .examples = {{"Floats to integers", "cast([1.9, -1.9, 300], int8)",
                      "Fractions are rounded toward zero, and 300 saturates at the highest `int8`."}},
        .edge_cases = {{"NaN and infinities", "cast([nan, -inf, inf], int32)"},
                       {"To a narrower integer", "cast(int32([300, -1]), uint8)"},
                       {"To a narrower float", "cast([2049, 70000], float16)"},
                       {"To `bool`", "cast([0, 0.5, nan], bool)"},
                       {"Empty", "cast([], int64)"}},
        .refusals = {{"In place", "x = [1, 2]; cast(x, float32, out=x)"}},
        .paddle = {"cast",
                   "NaN and overflow give the lowest `int32`, and `float16` ties are not rounded to even."},
        .mxnet = {"cast", "It does not saturate: NaN and overflow give the lowest `int32`."},
        .pytorch = {"Tensor.to", "A float outside the integer's range has no defined result."},
        .onnx = {"Cast", "A float outside the integer's range has no defined result."}}};

}  // namespace raglan::decl
