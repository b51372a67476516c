#pragma once

#include "generators/ops/fill/value.h"

namespace raglan::decl {

inline const Op fill_constant{
    .name = "fill_constant",
    .summary = "Makes a tensor with one value in every element.",
    .rule = "Every element is `value`.",
    .attrs = {{.name = "shape",
               .type = AttrType::integer_list,
               .doc = "The sizes. An empty list gives one element."},
              {.name = "dtype", .type = AttrType::dtype, .doc = "The dtype of the result."},
              fill_value("dtype")},
    .outputs = {new_tensor},
    .traits = {.mixes_sequences = true, .fills = true},
    .page = {.examples = {{"A matrix", "fill_constant([2, 3], int64, value=7)"}},
             .edge_cases = {{"Rank 0", "fill_constant([], float32, value=1.5)"},
                            {"NaN", "fill_constant([2], float32, value=nan)"},
                            {"Rounding", "fill_constant([1], float16, value=2049)"},
                            {"Empty", "fill_constant([0, 3], float32, value=1)"}},
             .refusals = {{"Past the dtype's range", "fill_constant([1], float16, value=70000)"},
                          {"A negative size", "fill_constant([-1, 3], float32, value=0)"}},
             .paddle = {"fill_constant", "It turns NaN and -inf into 0."},
             .mxnet = {"full", "It truncates or wraps a `value` that an integer dtype cannot hold."},
             .pytorch = {"torch.full", "For integers it truncates `value`."},
             .onnx = {"ConstantOfShape"}}};

}  // namespace raglan::decl
