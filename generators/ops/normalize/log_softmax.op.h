#pragma once

#include "generators/ops/normalize/arguments.h"

namespace raglan::decl {

inline const Op log_softmax = softmax_op(
    {.name = "log_softmax",
     .summary =
         "Computes the logarithm of a softmax, and stays finite where the softmax would underflow to 0.",
     .formula = R"(`out`_{i} = (`x`_{i} - m) - \ln \sum_{j} e^{`x`_{j} - m})",
     .rule = "Here i and j run along `axis`, and m is the maximum there. A slice that is all -inf stays "
             "-inf. A NaN or +inf makes its whole slice NaN. A scalar counts as a slice of one element.",
     .gradient = {.rule = "`x` gets g - s exp(out), where s is the sum of g along `axis`.", .needs = {"out"}},
     .traits = {.math = Math::log_softmax, .reduces = true},
     .page = {.mxnet = {"log_softmax"},
              .pytorch = {"torch.log_softmax", "All -inf gives NaN."},
              .onnx = {"LogSoftmax"}}});

}  // namespace raglan::decl
