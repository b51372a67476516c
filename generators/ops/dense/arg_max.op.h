#pragma once

#include "generators/ops/dense/reduction.h"

namespace raglan::decl {

inline const Op arg_max =
    reduction_op({.name = "arg_max",
                  .summary = "Finds where the largest element is along one dimension.",
                  .rule = "It gives the first position of the maximum, or that of the first NaN. Along a "
                          "dimension of size 0 it gives -1.",
                  .page = {.paddle = {"argmax"},
                           .mxnet = {"argmax", "It gives floats."},
                           .pytorch = {"torch.argmax", "It refuses a dimension of size 0."},
                           .onnx = {"ArgMax"}}},
                 Holds::axis_positions);

}  // namespace raglan::decl
