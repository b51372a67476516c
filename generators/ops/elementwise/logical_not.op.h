#pragma once

#include "generators/ops/elementwise/shapes.h"

namespace raglan::decl {

inline const Op logical_not{.name = "logical_not",
                            .summary = "Inverts a mask.",
                            .rule = "`out` is true where `x` is false.",
                            .form = Form::elementwise,
                            .inputs = {elementwise_input({DType::boolean})},
                            .outputs = {like_x_in_place("The result for each element.")},
                            .page = {.examples = {{"A mask", "logical_not(bool([true, false]))"}},
                                     .edge_cases = {{"Empty", "logical_not(bool([]))"},
                                                    {"In place", "x = bool([true]); logical_not(x, out=x)"}},
                                     .paddle = {"logical_not"},
                                     .mxnet = {"logical_not"},
                                     .pytorch = {"torch.logical_not"},
                                     .onnx = {"Not"}}};

}  // namespace raglan::decl
