#pragma once

#include "generators/ops/elementwise/shapes.h"

namespace raglan::decl {

inline Workloads broadcast_workloads() {
  const auto operands = [](const Integers& x, const Integers& y, int axis) {
    return Workload{.attrs = {{"axis", axis}}, .shapes = {{"x", x}, {"y", y}}};
  };
  return {operands({64, 128, 32}, {128}, 1), operands({4096, 384}, {384}, 1),
          operands({16384, 64}, {64}, 1),    operands({65536, 16}, {16}, 1),
          operands({65536, 3}, {3}, 1),      operands({65536, 3}, {65536}, 0),
          operands({16, 64, 7, 7}, {64}, 1), operands({2048, 2048}, {2048, 2048}, 0)};
}

inline const Op elementwise_add =
    binary_op("[[1, 2], [3, 4]], [10, 20]",
              {.name = "elementwise_add",
               .summary = "Adds two tensors, with broadcasting.",
               .formula = "`out` = `x` + `y`",
               .rule = "Integers wrap.",
               .gradient = {.rule = "Both operands get g. Each gradient is summed over the dimensions along "
                                    "which its operand was broadcast."},
               .workloads = broadcast_workloads(),
               .page = {.edge_cases = {{"Overflow", "elementwise_add(int32([2147483647]), int32(1))"}},
                        .paddle = {"elementwise_add", "It never takes the LoD of `y`."},
                        .mxnet = {"broadcast_add"},
                        .pytorch = {"torch.add", "It promotes operands of different dtypes."},
                        .onnx = {"Add"}}});

inline const Op elementwise_sub =
    binary_op("[[10, 20], [30, 40]], [1, 2]",
              {.name = "elementwise_sub",
               .summary = "Subtracts one tensor from another, with broadcasting.",
               .formula = "`out` = `x` - `y`",
               .rule = "`y` is subtracted from `x` even if `y` has the higher rank. Integers wrap.",
               .gradient = {.rule = "`x` gets g, and `y` gets -g. Each gradient is summed over the "
                                    "dimensions along which its operand was broadcast."},
               .page = {.edge_cases = {{"`y` has the higher rank", "elementwise_sub(10, [1, 2])"}},
                        .paddle = {"elementwise_sub", "It never takes the LoD of `y`."},
                        .mxnet = {"broadcast_sub"},
                        .pytorch = {"torch.sub", "It promotes operands of different dtypes."},
                        .onnx = {"Sub"}}});

inline const Op elementwise_mul =
    binary_op("[[1, 2], [3, 4]], [10, 100]",
              {.name = "elementwise_mul",
               .summary = "Multiplies two tensors, with broadcasting.",
               .formula = R"(`out` = `x` \cdot `y`)",
               .rule = "Integers wrap.",
               .gradient = {.rule = "`x` gets g times `y`, and `y` gets g times `x`. Each gradient is summed "
                                    "over the dimensions along which its operand was broadcast.",
                            .needs = {"x", "y"}},
               .workloads = broadcast_workloads(),
               .page = {.edge_cases = {{"Overflow", "elementwise_mul(int32([2147483647]), int32(2))"}},
                        .paddle = {"elementwise_mul", "It never takes the LoD of `y`."},
                        .mxnet = {"broadcast_mul"},
                        .pytorch = {"torch.mul", "It promotes operands of different dtypes."},
                        .onnx = {"Mul"}}});

inline const Op elementwise_max = binary_op(
    "[[1, 2], [3, 4]], [0, 9]",
    {.name = "elementwise_max",
     .summary = "Takes the larger of two tensors, with broadcasting.",
     .formula = R"(`out` = \max(`x`, `y`))",
     .rule = "The result is NaN if either operand is NaN.",
     .gradient =
         {.rule = "`x` gets g where it is the larger, and `y` gets g elsewhere, so a tie goes to "
                  "`y`. Each gradient is summed over the dimensions along which its operand was broadcast.",
          .needs = {"x", "y"}},
     .page = {.paddle = {"elementwise_max", "It can drop a NaN."},
              .mxnet = {"broadcast_maximum"},
              .pytorch = {"torch.maximum", "It promotes operands of different dtypes."},
              .onnx = {"Max", "It takes any number of operands."}}});

inline const Op elementwise_min = binary_op(
    "[[1, 2], [3, 4]], [0, 9]",
    {.name = "elementwise_min",
     .summary = "Takes the smaller of two tensors, with broadcasting.",
     .formula = R"(`out` = \min(`x`, `y`))",
     .rule = "The result is NaN if either operand is NaN.",
     .gradient =
         {.rule = "`x` gets g where it is the smaller, and `y` gets g elsewhere, so a tie goes to "
                  "`y`. Each gradient is summed over the dimensions along which its operand was broadcast.",
          .needs = {"x", "y"}},
     .page = {.paddle = {"elementwise_min", "It can drop a NaN."},
              .mxnet = {"broadcast_minimum"},
              .pytorch = {"torch.minimum", "It promotes operands of different dtypes."},
              .onnx = {"Min", "It takes any number of operands."}}});

}  // namespace raglan::decl
