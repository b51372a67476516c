#pragma once

#include "generators/ops/dense/reduction.h"

namespace raglan::decl {

inline const Op reduce_max =
    reduction_op({.name = "reduce_max",
                  .summary = "Takes the largest element along one dimension.",
                  .rule = "The result is NaN if any element is NaN. The maximum of "
                          "no elements is -inf, or the lowest integer.",
                  .gradient = {.rule = "All of g goes to the first position of the maximum.", .needs = {"x"}},
                  .page = {.paddle = {"reduce_max", "It takes several axes."},
                           .mxnet = {"max", "It takes several axes."},
                           .pytorch = {"torch.amax", "It takes several axes."},
                           .onnx = {"ReduceMax", "It takes several axes."}}});

}  // namespace raglan::decl
