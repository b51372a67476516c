#pragma once

#include "generators/ops/normalize/arguments.h"

namespace raglan::decl {

inline const Op log_softmax =
    softmax_op({.name = "log_softmax",
                .summary = "The logarithm of a softmax, which stays finite where that would be 0.",
                .formula = R"(`out`_{i} = (`x`_{i} - m) - \ln \sum_{j} e^{`x`_{j} - m})",
                .rule = "Here i and j run along `axis`, and m is the maximum there. All -inf stays -inf. A "
                        "NaN or +inf makes its whole line NaN. A lone number is its own line.",
                .page = {.mxnet = {"log_softmax"},
                         .pytorch = {"torch.log_softmax", "All -inf gives NaN."},
                         .onnx = {"LogSoftmax"}}});

}  // namespace raglan::decl
