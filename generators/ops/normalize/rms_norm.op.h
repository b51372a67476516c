#pragma once

#include "generators/ops/normalize/arguments.h"

namespace raglan::decl {

inline const Op rms_norm{
    .name = "rms_norm",
    .summary = "Divides each row by its root mean square, and then scales it.",
    .formula =
        R"(`out` = \frac{z}{\sqrt{\text{mean}(z^{2}) + `epsilon`}} \cdot `scale`, \quad z = `x` + `residual`)",
    .rule = "It works along the last dimension. The squares neither overflow nor underflow.",
    .inputs = {{.name = "x", .dtypes = floats, .ranks = {.min = 1}, .doc = "The tensor to normalise."},
               norm_scale,
               norm_residual},
    .attrs = {{.name = "epsilon",
               .type = AttrType::real,
               .default_value = "1e-6",
               .doc = "A number that is added to the mean square. It is 0 or more."}},
    .outputs = {{.shape_of = "x",
                 .lod = {LodRule::kept},
                 .in_place_of = {"x", "residual"},
                 .doc = "The result for each element."}},
    .gradient = {.rule = "`x` and `residual` get the same gradient, which includes the path through the mean "
                         "square. That of `scale` is summed over the rows.",
                 .needs = {"x", "scale", "residual"}},
    .traits = {.reduces = true},
    .sample =
        [](Sample& s) {
          for (const char* name : {"x", "residual"}) s.ragged(name, {s.width});
          s.fixed("scale", {s.width});
        },
    .workloads = row_workloads(),
    .page = {
        .picture = Picture::mapped,
        .rounded = true,
        .examples = {{"Each row of a batch", "rms_norm(sequences([[1, 7], [2, -2]], [[0, 3]]))"},
                     {"With a scale and a residual",
                      "rms_norm([[1, 2]], scale=[10, 20], residual=[[2, 1]])"}},
        .edge_cases = {{"Huge numbers, and zeros", "rms_norm([[3e38, -3e38], [0, 0]])"},
                       {"NaN and infinity", "rms_norm([[nan, 1], [inf, 1]])"},
                       {"Empty", "rms_norm([])"},
                       {"In place", "x = [3, 3]; rms_norm(x, epsilon=0, out=x)"}},
        .refusals = {{"A scale of another width", "rms_norm([1, 2], scale=[1])"},
                     {"Rank 1 with a LoD", "rms_norm(sequences([1, 2], [3]))"},
                     {"A negative epsilon", "rms_norm([1, 2], epsilon=-1)"}},
        .pytorch = {"torch.nn.functional.rms_norm",
                    "It takes several last dimensions, and no residual. Its epsilon depends on the dtype."},
        .onnx = {"RMSNormalization", "It takes several last dimensions, and no residual."}}};

}  // namespace raglan::decl
