#pragma once

#include "generators/ops/normalize/arguments.h"

namespace raglan::decl {

inline const Op l2_normalize{
    .name = "l2_normalize",
    .summary = "Scales each vector along a dimension to a Euclidean norm of 1.",
    .formula = R"(`out`_{i} = \frac{`x`_{i}}{\max(\sqrt{\sum_{j} `x`_{j}^{2}}, `epsilon`)})",
    .rule =
        "Here i and j run along `axis`. The squares neither overflow nor underflow. Along any dimension but "
        "the last, the operator makes a copy of `x`." +
        within_sequences,
    .inputs = {{.name = "x", .dtypes = floats, .ranks = {.min = 1}, .doc = "The tensor to normalise."}},
    .attrs = {last_axis,
              {.name = "epsilon",
               .type = AttrType::real,
               .default_value = "1e-12",
               .doc = "The lower bound of the divisor. It is 0 or more."}},
    .outputs = {{.shape_of = "x",
                 .lod = {LodRule::kept},
                 .in_place_of = {"x"},
                 .doc = "The result for each element."}},
    .gradient =
        {.rule =
             "The gradient includes the path through the norm. Below `epsilon` the divisor is a constant.",
         .needs = {"x"}},
    .traits = {.reduces = true},
    .workloads = row_workloads(),
    .page = {
        .picture = Picture::mapped,
        .rounded = true,
        .examples = {{"Each row of a batch", "l2_normalize(sequences([[3, 4], [0, 2]], [[-5, 12]]))"}},
        .edge_cases = {{"Down the columns", "l2_normalize([[3, 0], [4, 2]], axis=0)"},
                       {"Within each sequence", "l2_normalize(sequences([3, 4], [6, 8], [2]))"},
                       {"Zeros, and huge numbers", "l2_normalize([[0, 0], [3e30, 4e30]])"},
                       {"A norm below `epsilon`", "l2_normalize([3, 4], epsilon=10)"},
                       {"NaN and infinity", "l2_normalize([[nan, 1], [inf, 1]])"},
                       {"Empty", "l2_normalize([])"},
                       {"In place", "x = [3, 4]; l2_normalize(x, out=x)"}},
        .refusals = {{"No such dimension", "l2_normalize([1, 2], axis=1)"}},
        .paddle = {"l2_normalize", "It adds `epsilon` under the root."},
        .mxnet = {"L2Normalization", "It adds its epsilon under the root."},
        .pytorch = {"torch.nn.functional.normalize", "It works along dimension 1, unless told otherwise."},
        .onnx = {"LpNormalization", "It has no `epsilon`."}}};

}  // namespace raglan::decl
