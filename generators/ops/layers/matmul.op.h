#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op matmul{
    .name = "matmul",
    .summary = "Multiplies matrices, or batches of them.",
    .formula = R"(`out`_{m, n} = \sum_{k} `x`_{m, k} \cdot `y`_{k, n})",
    .rule =
        "The matrices are the last dimensions of each operand, and the dimensions before them broadcast. The "
        "bits of a row of `out` do not depend on the other rows.",
    .inputs = {{.name = "x",
                .dtypes = floats,
                .ranks = {.min = 2},
                .doc = "The left operand, of shape [..., M, K]."},
               {.name = "y",
                .same_dtype_as = "x",
                .ranks = {.min = 2},
                .doc = "The right operand, of shape [..., K, N]."}},
    .attrs = {{.name = "transpose_x",
               .type = AttrType::boolean,
               .default_value = "false",
               .doc = "Whether `x` is stored as [..., K, M]."},
              {.name = "transpose_y",
               .type = AttrType::boolean,
               .default_value = "false",
               .doc = "Whether `y` is stored as [..., N, K]."}},
    .outputs = {{.ranks = {.min = 2},
                 .lod = {LodRule::kept_if, {"x"}, "transposing and broadcasting leave its rows as they are"},
                 .doc = "The product, of shape [..., M, N]."}},
    .gradient = {.rule = "`x` gets g times the transpose of `y`, and `y` gets the transpose of `x` times g. "
                         "Each gradient is summed over the dimensions along which its operand was broadcast.",
                 .needs = {"x", "y"}},
    .traits = {.reduces = true},
    .sample =
        [](Sample& s) {
          s.number("transpose_x") != 0 ? s.fixed("x", {s.width, s.rows}) : s.ragged("x", {s.width});
          s.weights("y",
                    s.number("transpose_y") != 0 ? Integers{s.height, s.width} : Integers{s.width, s.height},
                    s.width);
        },
    .workloads = {{.width = 1024, .shapes = {{"x", {1, 1024, 1024}}, {"y", {1, 1024, 1024}}}},
                  {.width = 64, .shapes = {{"x", {96, 64, 64}}, {"y", {96, 64, 64}}}}},
    .page = {
        .examples = {{"Two matrices", "matmul([[1, 2], [3, 4]], [[1, 0, 1], [0, 1, 1]])"},
                     {"A batch against one matrix",
                      "matmul([[[1, 2]], [[3, 4]]], [[1, 1], [1, -1], [0, 2]], transpose_y=true)"},
                     {"The products of columns", "x = [[1, 2], [3, 4]]; matmul(x, x, transpose_x=true)"}},
        .edge_cases = {{"No terms", "matmul(float32([], shape=[1, 0]), float32([], shape=[0, 2]))"},
                       {"Zero times infinity", "matmul([[0, 1]], [[inf], [1]])"}},
        .refusals = {{"Inner sizes that differ", "matmul([[1, 2]], [[1, 2]])"}},
        .paddle = {"matmul", "It takes vectors too, and scales by \"alpha\"."},
        .mxnet = {"batch_dot", "It does not broadcast."},
        .pytorch = {"torch.matmul", "It takes vectors too."},
        .onnx = {"MatMul", "It takes vectors too."}}};

}  // namespace raglan::decl
