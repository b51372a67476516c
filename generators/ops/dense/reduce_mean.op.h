#pragma once

#include "generators/ops/dense/reduction.h"

namespace raglan::decl {

inline const Op reduce_mean = reduction_op(
    {.name = "reduce_mean",
     .summary = "Averages along one dimension.",
     .rule = "The mean of no elements is NaN. As in `sequence_pool`, the rounding error does "
             "not grow with the number of elements.",
     .gradient = {.rule = "Each element gets the g of its slice, divided by the size of `axis`."},
     .page = {.paddle = {"reduce_mean", "It takes several axes."},
              .mxnet = {"mean", "It takes several axes."},
              .pytorch = {"torch.mean", "It takes several axes."},
              .onnx = {"ReduceMean", "It takes several axes."}}},
    Holds::values, floats);

}  // namespace raglan::decl
