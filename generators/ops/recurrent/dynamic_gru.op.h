#pragma once

#include "generators/ops/recurrent/arguments.h"

namespace raglan::decl {

inline const Op dynamic_gru{
    .name = "dynamic_gru",
    .summary = "Runs Paddle's GRU, which applies the reset gate before the product, over each sequence.",
    .formula =
        R"(u = s(a_{u} + h W_{u}), \quad r = s(a_{r} + h W_{r}), \quad h' = (1 - u) \cdot h + u \cdot g(a_{c} + (r \cdot h) W_{c}))",
    .rule = "Here a is the row of `x` plus `bias`. Its blocks of H columns are in the order u, r, c.",
    .inputs = {dynamic::x("3H"),
               {.name = "w",
                .same_dtype_as = "x",
                .ranks = {2, 2},
                .doc = "The state weights. The shape is [H, 3H], but in memory they are a matrix of [H, 2H] "
                       "with the columns for u and then r, followed by a matrix of [H, H] for c."},
               zeros_or("bias", {1, 2}, "The bias, as a row of 3H."),
               dynamic::initial("h_0")},
    .attrs = {{.name = "origin_mode",
               .type = AttrType::boolean,
               .default_value = "false",
               .doc = "If it is true, u weighs the old state and 1 - u the new one."},
              dynamic::is_reverse,
              dynamic::gate_activation,
              dynamic::candidate_activation},
    .outputs = {dynamic::out},
    .gradient = {.rule = "The gradients flow back through time. That of `w` has the layout of `w`.",
                 .needs = {"x", "w", "bias", "h_0"},
                 .saves = "each row's gate pre-activations and states"},
    .sample = [](Sample& s) { dynamic::sample(s, 3); },
    .workloads = {{sentences(64), 256}},
    .page = {
        .picture = Picture::mapped,
        .rounded = true,
        .prepared_as = "GRU",
        .examples =
            {{"Two sequences",
              "dynamic_gru(sequences([[1, 1, 1], [0, 0, 2]], [[0, 0, 1]]), [[1, 1, 1]], bias=[[0, 1, 0]])"},
             {"A moving average from the end",
              "dynamic_gru(sequences([[0.75, 0, 4], [0.75, 0, 8]]), [[0, 0, 0]], h_0=[[16]], "
              "origin_mode=true, "
              "is_reverse=true, gate_activation=identity, candidate_activation=identity)"}},
        .edge_cases = {{"An empty sequence",
                        "dynamic_gru(sequences([], [[0, 0, 0]]), [[1, 1, 1]], h_0=[[5], [0]])"},
                       {"NaN", "dynamic_gru(sequences([[0, 0, nan]], [[0, 0, 0]]), [[1, 1, 1]])"}},
        .refusals = {{"Rows of the wrong width", "dynamic_gru(sequences([[1]]), [[1, 1, 1]])"}},
        .paddle = {"dynamic_gru", "It makes its own parameters."}}};

}  // namespace raglan::decl
