#pragma once

#include "generators/ops/elementwise/shapes.h"

namespace raglan::decl {

inline Op logical_op(Op op) {
  op = broadcasting_op({DType::boolean}, "bool([[true, true], [false, false]]), bool([true, false])",
                       std::move(op));
  op.outputs[0].in_place_of = {"x", "y"};
  op.page.edge_cases = {{"Empty", op.name + "(bool([]), bool(true))"},
                        {"In place", "x = bool([true, false]); " + op.name + "(x, bool(true), out=x)"}};
  return op;
}

inline const Op logical_and =
    logical_op({.name = "logical_and",
                .summary = "Tests where two masks are both true, with broadcasting.",
                .rule = "`out` is true where `x` and `y` both are.",
                .page = {.paddle = {"logical_and"},
                         .mxnet = {"broadcast_logical_and"},
                         .pytorch = {"torch.logical_and"},
                         .onnx = {"And"}}});

inline const Op logical_or =
    logical_op({.name = "logical_or",
                .summary = "Tests where either of two masks is true, with broadcasting.",
                .rule = "`out` is true where `x` is, or `y` is, or both are.",
                .page = {.paddle = {"logical_or"},
                         .mxnet = {"broadcast_logical_or"},
                         .pytorch = {"torch.logical_or"},
                         .onnx = {"Or"}}});

}  // namespace raglan::decl
