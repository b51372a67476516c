#pragma once

#include "generators/ops/elementwise/shapes.h"

namespace raglan::decl {

inline Op comparison(Op op) {
  op.rule = "Integers are compared exactly, and -0 equals 0. With a NaN, only `not_equal` is true.";
  op = number_op(any_dtype, "[[1, 2], [3, 4]], [1, 3]", std::move(op));
  op.outputs[0].dtype = DType::boolean;
  op.page.mxnet.difference = "It gives 0 or 1 in the dtype of its operands, and has no `axis`.";
  return op;
}

inline const Op equal =
    comparison({.name = "equal",
                .summary = "Tests where two tensors are equal, with broadcasting.",
                .rule = {},
                .page = {.paddle = {"equal"},
                         .mxnet = {"broadcast_equal"},
                         .pytorch = {"torch.eq", "It promotes operands of different dtypes."},
                         .onnx = {"Equal"}}});

inline const Op not_equal =
    comparison({.name = "not_equal",
                .summary = "Tests where two tensors differ, with broadcasting.",
                .rule = {},
                .page = {.paddle = {"not_equal"},
                         .mxnet = {"broadcast_not_equal"},
                         .pytorch = {"torch.ne", "It promotes operands of different dtypes."}}});

inline const Op less_than =
    comparison({.name = "less_than",
                .summary = "Tests where one tensor is below another, with broadcasting.",
                .rule = {},
                .page = {.paddle = {"less_than"},
                         .mxnet = {"broadcast_lesser"},
                         .pytorch = {"torch.lt", "It promotes operands of different dtypes."},
                         .onnx = {"Less"}}});

inline const Op less_equal =
    comparison({.name = "less_equal",
                .summary = "Tests where one tensor is at most another, with broadcasting.",
                .rule = {},
                .page = {.paddle = {"less_equal"},
                         .mxnet = {"broadcast_lesser_equal"},
                         .pytorch = {"torch.le", "It promotes operands of different dtypes."},
                         .onnx = {"LessOrEqual"}}});

inline const Op greater_than =
    comparison({.name = "greater_than",
                .summary = "Tests where one tensor is above another, with broadcasting.",
                .rule = {},
                .page = {.paddle = {"greater_than"},
                         .mxnet = {"broadcast_greater"},
                         .pytorch = {"torch.gt", "It promotes operands of different dtypes."},
                         .onnx = {"Greater"}}});

inline const Op greater_equal =
    comparison({.name = "greater_equal",
                .summary = "Tests where one tensor is at least another, with broadcasting.",
                .rule = {},
                .page = {.paddle = {"greater_equal"},
                         .mxnet = {"broadcast_greater_equal"},
                         .pytorch = {"torch.ge", "It promotes operands of different dtypes."},
                         .onnx = {"GreaterOrEqual"}}});

}  // namespace raglan::decl
