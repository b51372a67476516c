#pragma once

#include "generators/ops/elementwise/shapes.h"

namespace raglan::decl {

inline const Op elementwise_pow = binary_op(
    "[[2, 3], [4, 5]], [1, 2]",
    {.name = "elementwise_pow",
     .summary = "Raises one tensor to the power of another, with broadcasting.",
     .formula = "`out` = `x`^{`y`}",
     .rule = "Floats follow C's pow. Integer powers are exact and wrap, and a negative integer in `y` is "
             "refused.",
     .gradient =
         {.rule =
              "`x` gets g y x^(y - 1), or 0 where `y` is 0. `y` gets g x^y ln(x), or 0 where `x` is 0 and "
              "`y` is not negative. Each gradient is summed over the dimensions along which its operand was "
              "broadcast.",
          .needs = {"x", "y"}},
     .traits = {.math = Math::power},
     .page = {
         .edge_cases = {{"The power 0", "elementwise_pow([0, nan], 0)"},
                        {"A negative base", "elementwise_pow(-8, [2, 0.5])"},
                        {"Large integers", "elementwise_pow(int64([3]), int64(39))"}},
         .refusals = {{"A negative integer power", "elementwise_pow(int32(2), int32([1, -1]))"}},
         .paddle = {"elementwise_pow",
                    "It swaps the operands when `y` has the higher rank, and rounds large integer powers."},
         .mxnet = {"broadcast_power", "It rounds large integer powers, and takes negative ones."},
         .pytorch =
             {"torch.pow",
              "It promotes operands of different dtypes, and takes a tensor of negative integer powers."},
         .onnx = {"Pow", "The exponent may have another dtype. ONNX Runtime rounds large integer powers."}}});

}  // namespace raglan::decl
