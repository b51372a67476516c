// The initializers that draw random numbers.
#pragma once

#include "generators/ops/init/options.h"

namespace raglan::decl::init {

inline const Choices rnd_types{.type = "RndType", .values = {"uniform", "gaussian"}};
inline const Choices rand_types{.type = "RandType", .values = {"uniform", "normal"}};
inline const Choices factor_types{.type = "FactorType", .values = {"avg", "in", "out"}};

inline const Attr factor_type =
    choice("factor_type", factor_types, "avg", "Whether to use the fan-in, the fan-out, or their mean.");

inline const Initializer uniform{
    .type = "Uniform",
    .summary = "Draws uniformly around 0.",
    .formula = R"(`out` \sim U[-`scale`, `scale`))",
    .rule = "The bounds hold for the values as stored, in 16-bit floats too. A `scale` of 0 gives zeros.",
    .options = {real("scale", Range::non_negative, "0.07", "Half the width of the range.")},
    .page = {.rounded = true,
             .examples = {{"Between -1 and 1", "initialize(uniform(scale=1), [2, 3], seed=1)"}},
             .edge_cases = {{"Fewer values, same seed", "initialize(uniform(scale=1), [2], seed=1)"},
                            {"A scale of 0", "initialize(uniform(scale=0), [2])"},
                            {"Empty", "initialize(uniform(), [0])"}},
             .refusals = {{"NaN", "initialize(uniform(scale=nan), [2])"}},
             .paddle = {"initializer.Uniform", "It takes both bounds, by default -1 and 1."},
             .mxnet = {"init.Uniform"},
             .pytorch = {"torch.nn.init.uniform_", "It takes both bounds, by default 0 and 1."},
             .onnx = {"RandomUniform", "It takes both bounds, by default 0 and 1."}}};

inline const Initializer normal{
    .type = "Normal",
    .summary = "Draws from a normal distribution around 0.",
    .formula = R"(`out` \sim N(0, `sigma`^{2}))",
    .rule = "Every value is finite.",
    .options = {real("sigma", Range::positive, "0.01", "The standard deviation.")},
    .page = {.rounded = true,
             .examples = {{"The standard normal", "initialize(normal(sigma=1), [2, 3], seed=1)"}},
             .edge_cases = {{"Fewer values, same seed", "initialize(normal(sigma=1), [2], seed=1)"},
                            {"Empty", "initialize(normal(), [0])"}},
             .refusals = {{"A sigma of zero", "initialize(normal(sigma=0), [2])"},
                          {"NaN", "initialize(normal(sigma=nan), [2])"}},
             .paddle = {"initializer.Normal", "It takes a mean too, and its deviation is 1 by default."},
             .mxnet = {"init.Normal"},
             .pytorch = {"torch.nn.init.normal_", "It takes a mean too, and its deviation is 1 by default."},
             .onnx = {"RandomNormal", "It takes a mean too, and its deviation is 1 by default."}}};

inline const Initializer truncated_normal{
    .type = "TruncatedNormal",
    .summary = "Draws from a normal distribution within two bounds.",
    .formula = R"(`out` \sim N(`mean`, `sigma`^{2}) \mid `low` \le `out` \le `high`)",
    .rule =
        "A value outside the bounds is drawn again, and never clamped. However far out the bounds lie, about "
        "two tries are enough on average.",
    .options = {real("mean", Range::finite, "0", "The mean of the distribution before truncation."),
                real("sigma", Range::positive, "0.01", "The standard deviation before truncation."),
                real("low", Range::any, "", "The lower bound. If it is left out, it is `mean - 2 * sigma`."),
                real("high", Range::any, "",
                     "The upper bound, above `low`. If it is left out, it is `mean + 2 * sigma`.")},
    .page = {
        .rounded = true,
        .examples = {{"Only positive values", "initialize(truncatednormal(sigma=1, low=0), [2, 3], seed=1)",
                      "The bounds are values, not multiples of `sigma`."}},
        .edge_cases = {{"Another mean", "initialize(truncatednormal(mean=5, sigma=0.1), [2], seed=1)"},
                       {"Ten sigmas out",
                        "initialize(truncatednormal(sigma=1, low=10, high=inf), [2], seed=1)"},
                       {"Empty", "initialize(truncatednormal(), [0])"}},
        .refusals = {{"Crossed bounds", "initialize(truncatednormal(low=1, high=0), [2])"},
                     {"NaN", "initialize(truncatednormal(low=nan), [2])"}},
        .paddle = {"initializer.TruncatedNormal",
                   "Its bounds are always two deviations out, and its deviation is 1 by default."},
        .pytorch = {"torch.nn.init.trunc_normal_",
                    "Its default bounds are -2 and 2, whatever the deviation, which is 1 by default."}}};

inline const Initializer xavier{
    .type = "Xavier",
    .summary = "Draws at a scale that follows the fan of the weights (Glorot).",
    .formula = R"(s = \sqrt{\frac{`magnitude`}{\text{fan}}})",
    .rule =
        "Values are uniform between -s and s, or normal with a deviation of s. The fan-in is `shape[1]` and "
        "the fan-out is `shape[0]`, each multiplied by the remaining sizes.",
    .ranks = {.min = 2},
    .options = {choice("rnd_type", rnd_types, "uniform", "The distribution."), factor_type,
                real("magnitude", Range::non_negative, "3", "The square of s, at a fan of 1.")},
    .page = {
        .rounded = true,
        .examples = {{"Three inputs, two outputs", "initialize(xavier(), [2, 3], seed=1)"},
                     {"Normal draws, by the fan-in",
                      "initialize(xavier(rnd_type=gaussian, factor_type=in, magnitude=2), [2, 3], seed=1)"}},
        .edge_cases = {{"A bias, by its name", R"(initialize(xavier(), [2], name="fc_bias"))"},
                       {"Empty", "initialize(xavier(), [0, 3])"}},
        .refusals = {{"NaN", "initialize(xavier(magnitude=nan), [2, 3])"}},
        .paddle = {"initializer.Xavier", "A matrix is [in, out]."},
        .mxnet = {"init.Xavier"},
        .pytorch = {"torch.nn.init.xavier_uniform_",
                    "It always takes the mean fan, and its \"gain\" multiplies s."}}};

inline const Initializer msra_prelu{
    .type = "MsraPrelu",
    .summary = "Draws weights for a layer before a leaky ReLU (He).",
    .formula = R"(`out` \sim N\left(0, \frac{2}{(1 + `slope`^{2}) \cdot \text{fan}}\right))",
    .rule = "The fans are those of `xavier`.",
    .ranks = {.min = 2},
    .options = {factor_type, real("slope", Range::finite, "0.25", "The ReLU's slope below 0.")},
    .page = {
        .rounded = true,
        .examples = {{"Before a plain ReLU",
                      "initialize(msraprelu(factor_type=in, slope=0), [2, 3], seed=1)"}},
        .edge_cases = {{"Empty", "initialize(msraprelu(), [0, 3])"}},
        .refusals = {{"NaN", "initialize(msraprelu(slope=nan), [2, 3])"}},
        .paddle =
            {"initializer.MSRA",
             "It has no slope, takes the fan-in, and by default draws uniformly. A matrix is [in, out]."},
        .mxnet = {"init.MSRAPrelu"},
        .pytorch = {"torch.nn.init.kaiming_normal_", "By default it takes the fan-in, and a slope of 0."}}};

inline const Initializer orthogonal{
    .type = "Orthogonal",
    .summary = "Makes a random matrix with orthogonal rows, or columns if it is tall.",
    .formula = R"(`out` \cdot `out`^{T} = `scale`^{2} \cdot I)",
    .rule =
        "The matrix has `shape[0]` rows. If it is tall, the formula holds for its transpose. Random vectors "
        "are orthonormalised one after another, in `float64`. For a GPU the matrix is made on the host, and "
        "copied.",
    .ranks = {.min = 2},
    .options = {real("scale", Range::finite, "1.414", "The length of each row or column."),
                choice("rand_type", rand_types, "uniform", "The distribution of the draws.")},
    .page = {.rounded = true,
             .made_on_host = true,
             .examples = {{"Two unit rows", "initialize(orthogonal(scale=1), [2, 3], seed=1)"}},
             .edge_cases = {{"Tall", "initialize(orthogonal(scale=1, rand_type=normal), [2, 1], seed=1)"},
                            {"Empty", "initialize(orthogonal(), [0, 3])"}},
             .refusals = {{"NaN", "initialize(orthogonal(scale=nan), [2, 2])"}},
             .mxnet = {"init.Orthogonal", "It takes a factor of the draws' SVD."},
             .pytorch = {"torch.nn.init.orthogonal_",
                         "It always draws from a normal, and its scale is 1 by default."}}};

}  // namespace raglan::decl::init
