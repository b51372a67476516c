#pragma once

#include "generators/ops/fill/value.h"

namespace raglan::decl {

inline const Op full{
    .name = "full",
    .summary = "Makes a tensor with one value in every element, as MXNet spells it.",
    .rule = "This is `fill_constant` under MXNet's name, and with its order of arguments.",
    .attrs = {{.name = "shape",
               .type = AttrType::integer_list,
               .doc = "The sizes. An empty list gives one element."},
              fill_value("dtype"),
              {.name = "dtype",
               .type = AttrType::dtype,
               .default_value = "float32",
               .doc = "The dtype of the result."}},
    .outputs = {new_tensor},
    .traits = {.mixes_sequences = true, .fills = true},
    .page = {.examples = {{"A matrix", "full([2, 3], value=0.5)"}},
             .edge_cases = {{"A whole float for integers", "full([2], value=4.0, dtype=int32)"},
                            {"NaN", "full([2], value=nan, dtype=float64)"},
                            {"Empty", "full([0], value=1)"}},
             .refusals = {{"Past the dtype's range", "full([1], value=300, dtype=uint8)"}},
             .paddle = {"fill_constant"},
             .mxnet = {"full",
                       "It truncates or wraps a `value` that an integer dtype cannot hold, and passes an "
                       "`int64` through a double."},
             .pytorch = {"torch.full", "By default the dtype follows `value`."},
             .onnx = {"ConstantOfShape"}}};

}  // namespace raglan::decl
