#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op where{
    .name = "where",
    .summary = "Chooses each element from one of two tensors.",
    .rule =
        "`out` is `x` where `condition` is true, and otherwise `y`. The value that is not chosen has no "
        "effect, even if it is NaN. The three inputs broadcast, with their shapes aligned at the ends. If "
        "several have a LoD, they must have the same sequences, and they are aligned by rows.",
    .inputs = {{.name = "condition",
                .dtypes = {DType::boolean},
                .layout = Layout::strided,
                .doc = "Which tensor to choose."},
               {.name = "x", .layout = Layout::strided, .doc = "The values where `condition` is true."},
               {.name = "y",
                .same_dtype_as = "x",
                .layout = Layout::strided,
                .doc = "The values where it is false."}},
    .outputs = {{.lod = {LodRule::kept_if, {"x", "y", "condition"}, "its rows are those of the result"},
                 .layout = Layout::strided,
                 .in_place_of = {"x", "y"},
                 .doc = "The result, in the broadcast shape."}},
    .gradient = {.rule = "The value that was chosen gets g, and the other gets 0. Each gradient is summed "
                         "over the dimensions along which its operand was broadcast."},
    .page = {
        .examples = {{"Masking scores", "where(bool([true, false, true]), sequences([1, 2], [3]), -inf)"},
                     {"A condition for each row",
                      "where(bool([true, false], lod=[[0, 1, 2]]), sequences([[1, 2]], [[3, 4]]), 0)"}},
        .edge_cases = {{"NaN", "where(bool([true, false]), [1, nan], [nan, 2])"},
                       {"Empty", "where(bool([]), 1, 2)"},
                       {"In place", "x = [1, 2]; where(bool([true, false]), x, 0, out=x)"}},
        .refusals = {{"Sizes that differ", "where(bool([true, false]), [1, 2, 3], 0)"}},
        .mxnet = {"where", "It does not broadcast."},
        .pytorch = {"torch.where", "It promotes operands of different dtypes."},
        .onnx = {"Where"}}};

}  // namespace raglan::decl
