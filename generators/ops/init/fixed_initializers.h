// The initializers that use no random numbers.
#pragma once

#include "generators/ops/init/options.h"

namespace raglan::decl::init {

inline const Initializer zero{
    .type = "Zero",
    .aliases = {"zeros"},
    .summary = "Sets every element to 0.",
    .rule = "It takes any dtype.",
    .floats_only = false,
    .page = {.examples = {{"A matrix", "initialize(zero(), [2, 3])"}},
             .edge_cases = {{"Another dtype", "initialize(zero(), [2], dtype=bool)"},
                            {"A name that means ones", R"(initialize(zero(), [2], name="bn_gamma"))"},
                            {"Empty", "initialize(zero(), [0])"}},
             .paddle = {"initializer.Constant"},
             .mxnet = {"init.Zero"},
             .pytorch = {"torch.nn.init.zeros_"},
             .onnx = {"ConstantOfShape"}}};

inline const Initializer one{
    .type = "One",
    .aliases = {"ones"},
    .summary = "Sets every element to 1.",
    .rule = "It takes any dtype.",
    .floats_only = false,
    .page = {.examples = {{"A matrix", "initialize(one(), [2, 3])"}},
             .edge_cases = {{"Another dtype", "initialize(one(), [2], dtype=int8)"},
                            {"A name that means zeros", R"(initialize(one(), [2], name="fc_bias"))"},
                            {"Empty", "initialize(one(), [0])"}},
             .paddle = {"initializer.Constant"},
             .mxnet = {"init.One"},
             .pytorch = {"torch.nn.init.ones_"},
             .onnx = {"ConstantOfShape", "It needs its \"value\" set to 1."}}};

inline const Initializer constant{
    .type = "Constant",
    .summary = "Sets the elements to given values.",
    .rule =
        "One number fills any shape, as in `full`. Nested lists or a tensor must have exactly the requested "
        "shape, or no dimensions. A tensor must also have the requested dtype.",
    .floats_only = false,
    .options = {{.name = "value",
                 .type = AttrType::constant_value,
                 .optional = true,
                 .doc = "The values. This may be left out only if `initialize` is given the input `value`."}},
    .page = {
        .examples = {{"A scalar", "initialize(constant(value=0.5), [2, 3])", "One number fills any shape."},
                     {"A tensor", "initialize(constant(value=float32([[1, 2, 3], [4, 5, 6]])), [2, 3])",
                      "A tensor is copied. It is never broadcast or cast."}},
        .edge_cases = {{"A tensor of rank 0", "initialize(constant(value=float32(7)), [2])"},
                       {"Nested lists", "initialize(constant(value=[[1, 2]]), [1, 2], dtype=int8)"},
                       {"NaN", "initialize(constant(value=nan), [2])"},
                       {"Empty", "initialize(constant(value=1), [0])"}},
        .refusals = {{"A row for a matrix", "initialize(constant(value=[1, 2, 3]), [2, 3])"},
                     {"A tensor of another dtype", "initialize(constant(value=int32([1])), [1])"},
                     {"No value", "initialize(constant(), [2])"}},
        .paddle = {"initializer.Constant", "It takes only a number; NumpyArrayInitializer takes an array."},
        .mxnet = {"init.Constant", "It broadcasts and casts an array."},
        .pytorch = {"torch.nn.init.constant_", "It takes only a number."},
        .onnx = {"Constant"}}};

inline const Initializer bilinear{
    .type = "Bilinear",
    .summary = "Makes the weights with which a transposed convolution upsamples linearly.",
    .formula =
        R"(`out`_{a,b,y,x} = t(y, H) \cdot t(x, W), \quad t(i, n) = 1 - \frac{|i - (n - 1) / 2|}{\lceil n / 2 \rceil})",
    .rule = "`shape` is [A, B, H, W], and every plane is the same.",
    .ranks = {.min = 4, .max = 4},
    .options = {{.name = "mxnet_compatible",
                 .type = AttrType::boolean,
                 .default_value = "false",
                 .doc = "Whether to make MXNet's kernel, which uses the width for both axes, and is off "
                        "centre if the width is 2 or 3 more than a multiple of 4."}},
    .page = {.examples = {{"For twice the size", "initialize(bilinear(), [1, 1, 4, 4])"},
                          {"MXNet's kernel", "initialize(bilinear(mxnet_compatible=true), [1, 1, 3, 3])",
                           "At size 3 it is off centre."}},
             .edge_cases = {{"Size 3", "initialize(bilinear(), [1, 1, 1, 3])"},
                            {"Empty", "initialize(bilinear(), [0, 1, 2, 2])"}},
             .paddle = {"initializer.Bilinear",
                        "It takes only square kernels, and under Python 3 they are skewed, even at size 4."},
             .mxnet = {"init.Bilinear", "It gives what `mxnet_compatible` does."}}};

inline const Initializer lstm_bias{
    .type = "LstmBias",
    .summary = "Makes an LSTM's bias: 0 except for the forget gate.",
    .rule =
        "`shape` is [4H], and the second quarter is the forget gate's. Give no `name`, since one that ends "
        "in \"bias\" means zeros.",
    .ranks = {.min = 1, .max = 1},
    .options = {forget_bias},
    .page = {.examples = {{"Two hidden units", "initialize(lstmbias(forget_bias=2), [8])"}},
             .edge_cases = {{"A name that means zeros", R"(initialize(lstmbias(), [4], name="lstm_bias"))"},
                            {"NaN", "initialize(lstmbias(forget_bias=nan), [4])"},
                            {"Empty", "initialize(lstmbias(), [0])"}},
             .refusals = {{"Not four gates", "initialize(lstmbias(), [6])"}},
             .mxnet = {"init.LSTMBias", "It takes any shape."}}};

}  // namespace raglan::decl::init
