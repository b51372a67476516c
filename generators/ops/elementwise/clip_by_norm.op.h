#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op clip_by_norm{
    .name = "clip_by_norm",
    .summary = "Scales a tensor down so that its Euclidean norm is at most a limit.",
    .formula = R"(`out` = `x` \cdot \min\left(1, \frac{`max_norm`}{\sqrt{\sum_{i} `x`_{i}^{2}}}\right))",
    .rule =
        "The norm is that of the whole tensor, and finite elements never overflow it. One NaN makes every "
        "element NaN.",
    .inputs = {{.name = "x", .dtypes = floats, .doc = "The tensor to limit."}},
    .attrs = {{.name = "max_norm", .type = AttrType::real, .doc = "The limit, above 0."}},
    .outputs = {{.shape_of = "x", .lod = {LodRule::kept}, .in_place_of = {"x"}, .doc = "The scaled tensor."}},
    .gradient =
        {.rule =
             "`x` gets g if it was not scaled. Otherwise the gradient includes the path through the norm.",
         .needs = {"x"}},
    .traits = {.reduces = true, .mixes_sequences = true},
    .page = {
        .rounded = true,
        .examples = {{"A norm of 5", "clip_by_norm([3, 4], max_norm=1)"}},
        .edge_cases = {{"Within the limit", "clip_by_norm([3, 4], max_norm=10)"},
                       {"All zeros", "clip_by_norm([0, 0], max_norm=1)"},
                       {"Squares that overflow", "clip_by_norm([3e30, 4e30], max_norm=1)"},
                       {"NaN", "clip_by_norm([nan, 1], max_norm=1)"},
                       {"Empty", "clip_by_norm([], max_norm=1)"},
                       {"In place", "x = [3, 4]; clip_by_norm(x, max_norm=1, out=x)"}},
        .refusals = {{"A limit of 0", "clip_by_norm([1], max_norm=0)"}},
        .paddle = {"clip_by_norm", "All zeros give NaN."},
        .mxnet = {"gluon.utils.clip_global_norm",
                  "It takes one norm over several arrays, and works in place."},
        .pytorch = {"torch.nn.utils.clip_grad_norm_",
                    "It scales the gradients of several tensors, in place, and adds 1e-6 to their norm."}}};

}  // namespace raglan::decl
