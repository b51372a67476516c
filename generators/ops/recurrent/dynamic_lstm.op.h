#pragma once

#include "generators/ops/recurrent/arguments.h"

namespace raglan::decl {

inline const Op dynamic_lstm{
    .name = "dynamic_lstm",
    .summary = "Runs Paddle's long short-term memory, which has peepholes, over each sequence.",
    .formula =
        R"(c' = s(a_{f} + p_{f} \cdot c) \cdot c + s(a_{i} + p_{i} \cdot c) \cdot g(a_{c}), \quad h' = s(a_{o} + p_{o} \cdot c') \cdot k(c'))",
    .rule =
        "Here a is the row of `x`, plus h times `w`, plus `bias`. Its blocks of H columns are in the order "
        "c, i, f, o. Without peepholes, the terms in p are absent.",
    .inputs =
        {dynamic::x("4H"),
         {.name = "w", .same_dtype_as = "x", .ranks = {2, 2}, .doc = "The state weights, of shape [H, 4H]."},
         zeros_or("bias", {1, 2},
                  "The bias, as a row of 4H. With peepholes it has 7H, and ends with p for i, f and o."),
         dynamic::initial("h_0"),
         dynamic::initial("c_0")},
    .attrs = {{.name = "use_peepholes",
               .type = AttrType::boolean,
               .default_value = "true",
               .doc = "Whether the gates see c."},
              dynamic::is_reverse,
              dynamic::gate_activation,
              activation("cell_activation", "tanh", "The function k."),
              dynamic::candidate_activation},
    .outputs =
        {dynamic::out,
         {.name = "cell", .rank_of = "x", .lod = {LodRule::kept}, .doc = "The cell state c at each row."}},
    .gradient = {.rule = "The gradients flow back through time from both outputs.",
                 .needs = {"x", "w", "bias", "h_0", "c_0"},
                 .saves = "each row's gate pre-activations and states"},
    .sample = [](Sample& s) { dynamic::sample(s, 4); },
    .workloads = with_each("use_peepholes", {0}, {{sentences(64), 256}}),
    .page = {
        .rounded = true,
        .prepared_as = "LSTM",
        .examples = {{"With peepholes",
                      "dynamic_lstm(sequences([[1, 1, 1, 1], [2, 0, 0, 0]]), [[1, 1, 1, 1]], bias=[[0, 0, 1, "
                      "0, 1, 1, 1]])"},
                     {"A running sum from the end",
                      "dynamic_lstm(sequences([[1, 1, 1, 1], [2, 1, 1, 1]]), [[0, 0, 0, 0]], c_0=[[10]], "
                      "use_peepholes=false, "
                      "is_reverse=true, gate_activation=identity, cell_activation=relu, "
                      "candidate_activation=identity)"}},
        .edge_cases = {{"An empty sequence",
                        "dynamic_lstm(sequences([], [[0, 0, 0, 0]]), [[1, 1, 1, 1]], h_0=[[5], [0]])"},
                       {"NaN", "dynamic_lstm(sequences([[nan, 0, 0, 0]], [[0, 0, 0, 0]]), [[1, 1, 1, 1]])"}},
        .refusals = {{"A bias without peepholes",
                      "dynamic_lstm(sequences([[0, 0, 0, 0]]), [[1, 1, 1, 1]], bias=[[0, 0, 0, 0]])"}},
        .paddle = {"dynamic_lstm", "It makes its own parameters, and takes `h_0` only with `c_0`."}}};

}  // namespace raglan::decl
