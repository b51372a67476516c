#pragma once

#include "generators/ops/normalize/arguments.h"

namespace raglan::decl {

inline const Op layer_norm{
    .name = "layer_norm",
    .summary = "Gives each row a mean of 0 and a variance of 1, and then scales and shifts it.",
    .formula =
        R"(`out` = \frac{z - \text{mean}(z)}{\sqrt{\text{var}(z) + `epsilon`}} \cdot `scale` + `bias`, \quad z = `x` + `residual`)",
    .rule =
        "It works along the last dimension. The variance is divided by the width. A large mean costs no "
        "accuracy, because such a row is summed in `float64`.",
    .inputs = {{.name = "x", .dtypes = floats, .ranks = {.min = 1}, .doc = "The tensor to normalise."},
               norm_scale,
               {.name = "bias",
                .optional = true,
                .same_dtype_as = "x",
                .ranks = {1, 1},
                .doc = "A number for each column. It is zeros if it is left out."},
               norm_residual},
    .attrs = {{.name = "epsilon",
               .type = AttrType::real,
               .default_value = "1e-5",
               .doc = "A number that is added to the variance. It is 0 or more."}},
    .outputs = {{.shape_of = "x",
                 .lod = {LodRule::kept},
                 .in_place_of = {"x", "residual"},
                 .doc = "The result for each element."}},
    .gradient = {.rule = "`x` and `residual` get the same gradient, which includes the paths through the "
                         "mean and the variance. Those of `scale` and `bias` are summed over the rows.",
                 .needs = {"x", "scale", "residual"}},
    .traits = {.reduces = true},
    .sample =
        [](Sample& s) {
          for (const char* name : {"x", "residual"}) s.ragged(name, {s.width});
          for (const char* name : {"scale", "bias"}) s.fixed(name, {s.width});
        },
    .workloads = row_workloads(),
    .page = {
        .picture = Picture::mapped,
        .rounded = true,
        .examples = {{"Each row of a batch", "layer_norm(sequences([[1, 2, 3], [4, 4, 7]], [[0, 1, 5]]))"},
                     {"The end of a transformer's block",
                      "layer_norm([[1, 2]], scale=[2, 2], bias=[10, 20], residual=[[4, 1]])"}},
        .edge_cases = {{"A large mean", "layer_norm([1000001, 1000003])"},
                       {"Huge numbers", "layer_norm([3e38, -3e38, -3e38])"},
                       {"No variance", "layer_norm([5, 5])"},
                       {"NaN", "layer_norm([[nan, 1], [1, 3]])"},
                       {"Empty", "layer_norm([])"},
                       {"In place", "x = [1, 3]; layer_norm(x, out=x)"}},
        .refusals = {{"A scale of another width", "layer_norm([1, 2], scale=[1])"},
                     {"Rank 1 with a LoD", "layer_norm(sequences([1, 2], [3]))"},
                     {"A negative epsilon", "layer_norm([1, 2], epsilon=-1)"}},
        .paddle = {"layer_norm", "It works on all the dimensions after the first, unless told otherwise."},
        .mxnet = {"LayerNorm", "It takes any one dimension, and no residual."},
        .pytorch = {"torch.nn.functional.layer_norm", "It takes several last dimensions, and no residual."},
        .onnx = {"LayerNormalization", "It takes several last dimensions, and no residual."}}};

}  // namespace raglan::decl
