#pragma once

#include "generators/ops/layers/arguments.h"

namespace raglan::decl {

inline const Op fc{
    .name = "fc",
    .summary = "A fully connected layer: a matrix product, a bias and an activation in one pass.",
    .formula = R"(`out`_{m, n} = `act`(`bias`_{n} + \sum_{k} `x`_{m, k} \cdot `w`_{k, n}))",
    .rule =
        "Here m runs over the dimensions of `x` that are kept, and k runs over the K elements of the other "
        "dimensions. The bits of a row of `out` do not depend on the other rows.",
    .inputs = {{.name = "x", .dtypes = floats, .ranks = {.min = 2}, .doc = "The input."},
               {.name = "w", .same_dtype_as = "x", .ranks = {2, 2}, .doc = "The weights, of shape [K, N]."},
               zeros_or("bias", {1, 2}, "The bias, of shape [N] or [1, N].")},
    .attrs = {{.name = "num_flatten_dims",
               .type = AttrType::integer,
               .minimum = 1,
               .default_value = "1",
               .doc = "How many leading dimensions of `x` are kept. At least one dimension must remain to be "
                      "summed over."},
              last_activation,
              {.name = "gated",
               .type = AttrType::boolean,
               .default_value = "false",
               .since = 2,
               .doc = "Whether only the first half of the N columns gets the activation, and then multiplies "
                      "the second half. With `silu` that is SwiGLU, and with `gelu` it is GeGLU."}},
    .outputs = {{.ranks = {.min = 2},
                 .lod = {LodRule::kept},
                 .doc = "The result. It has the kept dimensions of `x`, and then one of size N, or N / 2 if "
                        "it is `gated`."}},
    .gradient = {.rule = "The gradient passes back through `act`, and then through the product as in "
                         "`matmul`. With `gelu`, `silu` or `gated`, the product is computed again.",
                 .needs = {"x", "w", "bias", {"out", Condition{"act", {"relu", "sigmoid", "tanh"}}}}},
    .traits = {.reduces = true},
    .sample =
        [](Sample& s) {
          Integers row_shape(s.number("num_flatten_dims"), 1);
          row_shape.back() = s.width;
          s.ragged("x", row_shape);
          const std::int64_t columns = s.height * (1 + s.number("gated"));
          s.weights("w", {s.width, columns}, s.width);
          s.fixed("bias", {columns});
        },
    .workloads = {{rows(1), 384, 1536},
                  {rows(7), 384, 1536},
                  {rows(64), 384, 1536},
                  {rows(1035), 384, 1536},
                  {rows(1), 128, 384},
                  {rows(1035), 1536, 384},
                  {rows(1001), 300, 77},
                  {.batch = rows(512), .width = 576, .height = 1536, .attrs = {{"gated", 1}}}},
    .page = {
        .picture = Picture::mapped,
        .prepared_as = "Linear",
        .examples = {{"A layer on a ragged batch",
                      "fc(sequences([[1, 2], [3, 4]], [[5, 6]]), [[1, 1], [1, -1]], bias=[-4, 2], act=relu)"},
                     {"On the last dimension", "fc([[[1, 2], [3, 4]]], [[10], [1]], num_flatten_dims=2)"},
                     {"A gated layer", "fc([[1], [-1]], [[2, -3, 10, 20]], act=relu, gated=true)"}},
        .edge_cases = {{"NaN", "fc([[nan], [-1]], [[1]], act=relu)"},
                       {"No terms", "fc(float32([], shape=[1, 0]), float32([], shape=[0, 2]), bias=[1, 2])"},
                       {"Saturation", "fc([[-1000], [1000]], [[1]], act=sigmoid)"}},
        .refusals = {{"Weights of the wrong height", "fc([[1, 2]], [[1, 2]])"},
                     {"Unequal halves", "fc([[1]], [[1, 2, 3]], gated=true)"},
                     {"A bias of the wrong width", "fc([[1]], [[1, 2]], bias=[1])"}},
        .paddle = {"fc", "It makes its own parameters."},
        .mxnet = {"FullyConnected", "Its weights are [N, K], and it has no activation."},
        .pytorch = {"torch.nn.functional.linear",
                    "Its weights are [N, K]. It keeps all dimensions but the last, and has no activation."},
        .onnx = {"Gemm", "It takes only matrices, and has no activation."}}};

}  // namespace raglan::decl
