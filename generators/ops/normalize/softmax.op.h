#pragma once

#include "generators/ops/normalize/arguments.h"

namespace raglan::decl {

inline const Op softmax = softmax_op(
    {.name = "softmax",
     .summary = "Turns scores into weights that sum to 1 along a dimension.",
     .formula = R"(`out`_{i} = \frac{e^{`x`_{i} - m}}{\sum_{j} e^{`x`_{j} - m}})",
     .rule = "Here i and j run along `axis`, and m is the maximum there. A slice that is all -inf gives "
             "zeros. A NaN or +inf makes its whole slice NaN. A scalar counts as a slice of one element.",
     .gradient = {.rule = "`x` gets `out` times (g - s), where s is the sum of g times `out` along `axis`.",
                  .needs = {"out"}},
     .traits = {.math = Math::softmax, .reduces = true},
     .page = {.paddle = {"softmax"},
              .mxnet = {"softmax", "All -inf gives NaN."},
              .pytorch = {"torch.softmax", "All -inf gives NaN."},
              .onnx = {"Softmax", "In ONNX Runtime all -inf gives NaN."}}});

}  // namespace raglan::decl
