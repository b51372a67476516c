#pragma once

#include "generators/ops/fill/value.h"

namespace raglan::decl {

inline const Op fill{
    .name = "fill",
    .summary = "Makes a tensor like another, with one value in every element.",
    .rule = "Every element is `value`.",
    .inputs = {{.name = "x",
                .layout = Layout::strided,
                .doc = "The tensor whose dtype, shape and LoD the result has. Its elements are not read."}},
    .attrs = {fill_value("x")},
    .outputs = {{.shape_of = "x",
                 .lod = {LodRule::kept},
                 .layout = Layout::strided,
                 .in_place_of = {"x"},
                 .doc = "The filled tensor."}},
    .gradient = {.rule = "`x` gets zeros."},
    .traits = {.fills = true},
    .page = {.examples = {{"Like a ragged batch", "fill(sequences([1, 2], [3]), value=0.5)"}},
             .edge_cases = {{"NaN", "fill([1, 2], value=nan)"},
                            {"A large integer", "fill(int64([0]), value=9007199254740993)"},
                            {"Empty", "fill([], value=1)"},
                            {"In place", "x = [1, 2]; fill(x, value=0, out=x)"}},
             .refusals = {{"A fraction for integers", "fill(int32([1]), value=0.5)"}},
             .paddle = {"full_like", "It passes `value` through `float32`."},
             .mxnet = {"np.full_like",
                       "For integers it truncates `value`, and passes an `int64` through a double."},
             .pytorch = {"torch.full_like", "For integers it truncates `value`."}}};

}  // namespace raglan::decl
