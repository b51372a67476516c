#pragma once

#include "generators/ops/dense/reduction.h"

namespace raglan::decl {

inline const Op reduce_min =
    reduction_op({.name = "reduce_min",
                  .summary = "Takes the smallest element along one dimension.",
                  .rule = "The result is NaN if any element is NaN. The minimum of "
                          "no elements is inf, or the highest integer.",
                  .gradient = {.rule = "All of g goes to the first position of the minimum.", .needs = {"x"}},
                  .page = {.paddle = {"reduce_min", "It takes several axes."},
                           .mxnet = {"min", "It takes several axes."},
                           .pytorch = {"torch.amin", "It takes several axes."},
                           .onnx = {"ReduceMin", "It takes several axes."}}});

}  // namespace raglan::decl
