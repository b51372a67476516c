#pragma once

#include "generators/ops/fill/value.h"

namespace raglan::decl {

inline const Op initialize{
    .name = "initialize",
    .summary = "Makes a parameter with an initializer.",
    .rule =
        "Without `name` the initializer fills the tensor. With one, the suffix rule decides: the initializer "
        "applies to a name that ends in \"weight\". A name that ends in \"bias\", \"beta\", \"min\", "
        "\"moving_mean\", \"moving_inv_var\" or \"moving_avg\" gets zeros, and a name that ends in "
        "\"gamma\", \"max\" or \"moving_var\" gets ones. Any other name is refused.",
    .inputs = {{.name = "value",
                .optional = true,
                .layout = Layout::strided,
                .doc = "The values for the initializer `constant`, in place of its option. No other "
                       "initializer takes it."}},
    .attrs = {{.name = "initializer",
               .type = AttrType::initializer,
               .doc = "In C++ a value such as `init::Xavier{}`, and as text its spec, such as `xavier` or "
                      "`[\"normal\", {\"sigma\": 1}]`."},
              {.name = "shape",
               .type = AttrType::integer_list,
               .doc = "The sizes. An empty list gives one element."},
              {.name = "dtype",
               .type = AttrType::dtype,
               .default_value = "float32",
               .doc = "A float dtype, unless the initializer takes others."},
              {.name = "seed",
               .type = AttrType::seed,
               .default_value = "0",
               .doc = "A random value depends only on the seed and the element's index, so give each "
                      "parameter its own seed."},
              {.name = "name", .type = AttrType::text, .optional = true, .doc = "The parameter's name."}},
    .outputs = {new_tensor},
    .gradient = {.none = "It makes the parameters from which training starts."},
    .traits = {.mixes_sequences = true},
    .sample =
        [](Sample& s) {
          s.fixed("value", {s.rows, s.width});
          if (s.with_optional_inputs) s.set("initializer", "constant");
        },
    .page = {
        .rounded = true,
        .examples = {{"A weight", "initialize(xavier(), [2, 3], seed=1)"},
                     {"A bias, by its name", R"(initialize(xavier(), [3], name="fc_bias"))",
                      "The suffix rule gives zeros, whatever the initializer."}},
        .edge_cases = {{"A name that means ones", R"(initialize(normal(), [2], name="bn_gamma"))"},
                       {"`value` as an input", "initialize(constant(), [2], value=[1, nan])"},
                       {"Empty", "initialize(normal(), [0, 3])"}},
        .refusals = {{"An unknown suffix", R"(initialize(normal(), [2], name="w"))"},
                     {"Integers", "initialize(normal(), [2], dtype=int32)"}},
        .paddle = {"create_parameter"},
        .mxnet = {"init.Initializer",
                  "It draws other values. Given a plain string it also reacts to some prefixes, and given an "
                  "InitDesc it refuses the \"moving\" suffixes."},
        .pytorch = {"torch.nn.init", "It has no suffix rule, and draws from a generator that has state."}}};

}  // namespace raglan::decl
