#pragma once

#include "generators/ops/dense/reduction.h"

namespace raglan::decl {

inline const Op reduce_sum = reduction_op(
    {.name = "reduce_sum",
     .summary = "Adds along one dimension.",
     .rule =
         "The sum of no elements is 0, and integers wrap. As in `sequence_pool`, the rounding error does not "
         "grow with the number of elements.",
     .gradient = {.rule = "Each element gets the g of its slice."},
     .page = {.paddle = {"reduce_sum", "It takes several axes."},
              .mxnet = {"sum", "It takes several axes."},
              .pytorch = {"torch.sum", "It takes several axes."},
              .onnx = {"ReduceSum", "It takes several axes."}}});

}  // namespace raglan::decl
