// The initializers. The emitter writes their structs, their help, and what reads and prints their specs.
#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Choices rnd_types{.type = "RndType", .values = {"uniform", "gaussian"}};
inline const Choices rand_types{.type = "RandType", .values = {"uniform", "normal"}};
inline const Choices factor_types{.type = "FactorType", .values = {"avg", "in", "out"}};
inline const Choices rnn_modes{.type = "RnnMode", .values = {"lstm", "gru", "rnn_tanh", "rnn_relu"}};

inline Attr real(const std::string& name, Range range, const std::string& usual, const std::string& doc) {
  return {.name = name,
          .type = AttrType::real,
          .range = range,
          .default_value = usual,
          .optional = usual.empty(),
          .doc = doc};
}

inline Attr choice(const std::string& name, const Choices& choices, const std::string& usual,
                   const std::string& doc) {
  return {.name = name, .type = AttrType::choice, .choices = &choices, .default_value = usual, .doc = doc};
}

inline const Attr factor_type =
    choice("factor_type", factor_types, "avg", "Which fan to take: in, out, or their mean.");
inline const Attr forget_bias = real("forget_bias", Range::any, "1", "The bias of the forget gate.");

inline const std::vector<Initializer> initializers{
    {.type = "Zero",
     .aliases = {"zeros"},
     .summary = "Sets every element to 0.",
     .rule = "It takes any dtype.",
     .floats_only = false},
    {.type = "One",
     .aliases = {"ones"},
     .summary = "Sets every element to 1.",
     .rule = "It takes any dtype.",
     .floats_only = false},
    {.type = "Constant",
     .summary = "Sets the elements to given values.",
     .rule = "One number fills any shape, as in `full`. Nested lists or a tensor must have exactly the "
             "shape, or rank 0, and a tensor the dtype too.",
     .floats_only = false,
     .options = {{.name = "value",
                  .type = AttrType::constant_value,
                  .optional = true,
                  .doc = "Left out only if `initialize` has the input `value`."}}},
    {.type = "Bilinear",
     .summary = "Makes the weights with which a transposed convolution upsamples linearly.",
     .rule = "The shape is [a, b, height, width], and each plane is `t(y, height) * t(x, width)`, where "
             "`t(i, n) = 1 - abs(i - (n - 1) / 2) / ceil(n / 2)`.",
     .options = {{.name = "mxnet_compatible",
                  .type = AttrType::boolean,
                  .default_value = "false",
                  .doc = "Takes MXNet's kernel, which uses the width for both axes, and is off centre if "
                         "that is 2 or 3 more than a multiple of 4."}}},
    {.type = "LstmBias",
     .summary = "Makes an LSTM's bias: 0 except for the forget gate.",
     .rule = "The shape is [4 * H], and the second quarter is the forget gate's. Give no name, since one "
             "that ends in \"bias\" means zeros.",
     .options = {forget_bias}},
    {.type = "Uniform",
     .summary = "Draws uniformly around 0.",
     .rule = "As stored, a value is at least `-scale` and below `scale`. A scale of 0 gives zeros.",
     .options = {real("scale", Range::non_negative, "0.07", "Half the width of the range.")}},
    {.type = "Normal",
     .summary = "Draws from a normal distribution around 0.",
     .rule = "Every value is finite.",
     .options = {real("sigma", Range::positive, "0.01", "The standard deviation.")}},
    {.type = "TruncatedNormal",
     .summary = "Draws from a normal distribution within two bounds.",
     .rule = "A draw outside is made again, never clamped. However far out the bounds lie, about two tries "
             "are enough on average.",
     .options = {real("mean", Range::finite, "0", "Of the whole distribution."),
                 real("sigma", Range::positive, "0.01", "Its standard deviation."),
                 real("low", Range::any, "", "The lowest value; by default `mean - 2 * sigma`."),
                 real("high", Range::any, "", "The highest, above `low`; by default `mean + 2 * sigma`.")}},
    {.type = "Xavier",
     .summary = "Draws at a scale that follows the fan of the weights (Glorot).",
     .rule = "The scale is `sqrt(magnitude / fan)`. The rank is 2 or more. The fan in is `shape[1]` and the "
             "fan out `shape[0]`, each times the sizes that follow those two.",
     .options = {choice("rnd_type", rnd_types, "uniform",
                        "The scale is that of `uniform`, or the sigma of `normal`."),
                 factor_type,
                 real("magnitude", Range::non_negative, "3", "The square of the scale, at a fan of 1.")}},
    {.type = "MsraPrelu",
     .summary = "Draws weights for a layer before a leaky ReLU (He).",
     .rule = "`xavier`, gaussian, with a magnitude of `2 / (1 + slope^2)`.",
     .options = {factor_type, real("slope", Range::finite, "0.25", "The ReLU's slope below 0.")}},
    {.type = "Orthogonal",
     .summary = "Makes a random matrix with orthogonal rows, or columns if it is tall.",
     .rule = "The rank is 2 or more, and the matrix has `shape[0]` rows. Draws are made orthonormal in "
             "order, in `float64`.",
     .options = {real("scale", Range::finite, "1.414", "The length of each row or column."),
                 choice("rand_type", rand_types, "uniform", "The distribution of the draws.")}},
    {.type = "Mixed",
     .summary = "Picks an initializer by the parameter's name.",
     .rule = "The first pattern that matches at the start of the name wins, and the suffix rule then applies "
             "to its initializer. No name, or no match, is refused.",
     .floats_only = false,
     .reads_name = true,
     .options = {{.name = "patterns",
                  .type = AttrType::text_list,
                  .doc = "ECMAScript regular expressions of up to 256 bytes, and 1024 parts with counted "
                         "repeats written out. None may have a back-reference, nor a lookahead hold `^`, a "
                         "word boundary or another lookahead."},
                 {.name = "initializers",
                  .type = AttrType::initializer_list,
                  .doc = "One for each pattern."}}},
    {.type = "Load",
     .summary = "Copies the tensor that has the parameter's name.",
     .rule = "That comes ahead of the suffix rule, and the tensor must have exactly the dtype and shape. It "
             "has no spec.",
     .floats_only = false,
     .reads_name = true,
     .options = {{.name = "tensors",
                  .type = AttrType::named_tensors,
                  .doc = "A prefix `arg:` or `aux:` on a name is ignored."},
                 {.name = "default_init",
                  .type = AttrType::initializer,
                  .optional = true,
                  .doc = "For any other name, which is otherwise refused."}}},
    {.type = "FusedRnn",
     .summary = "Fills the one flat vector of MXNet's fused recurrent layer.",
     .rule = "It holds the input and state matrices of each layer and direction, and then their biases. The "
             "size of the input follows from its length. Biases are 0, except that both forget biases of an "
             "LSTM are `forget_bias`.",
     .options = {
         {.name = "init",
          .type = AttrType::initializer,
          .doc = "Fills each gate's matrix apart, with a seed of its own, and under MXNet's name for it, "
                 "such as `l0_i2h_f_weight`."},
         {.name = "num_hidden", .type = AttrType::integer, .minimum = 1, .doc = "The size of the state."},
         {.name = "num_layers",
          .type = AttrType::integer,
          .minimum = 1,
          .doc = "How many layers are stacked."},
         choice("mode", rnn_modes, "", "The cell."),
         {.name = "bidirectional",
          .type = AttrType::boolean,
          .default_value = "false",
          .doc = "Whether each layer runs both ways."},
         forget_bias}}};

}  // namespace raglan::decl
