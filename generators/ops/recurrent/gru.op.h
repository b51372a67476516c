#pragma once

#include "generators/ops/recurrent/arguments.h"

namespace raglan::decl {

inline const Op gru{
    .name = "gru",
    .summary = "Runs layers of gated recurrent units over each sequence.",
    .formula =
        R"(r = s(a_{r} + u_{r}), \quad z = s(a_{z} + u_{z}), \quad h' = z \cdot h + (1 - z) \cdot \tanh(a_{n} + r \cdot u_{n}))",
    .rule =
        stacked::rule +
        " The logistic function is s. The gates are blocks of H rows of the weights, in the order r, z, n.",
    .inputs = {stacked::x, stacked::weights("3H"), stacked::initial("h_0")},
    .attrs = {stacked::num_layers,
              stacked::bidirectional,
              stacked::bias,
              {.name = "linear_before_reset",
               .type = AttrType::boolean,
               .default_value = "true",
               .doc = "If it is false, r multiplies h before the product of gate n, and not u after it."}},
    .outputs = {stacked::out, stacked::final_state("h_n", "h_0")},
    .gradient = {.rule = "The gradients flow back through time from `out` and from the final states. An "
                         "empty sequence passes the gradient of its final state straight to its initial one.",
                 .needs = {"x", "weights", "h_0"},
                 .saves = "each row's gate pre-activations and states"},
    .sample = [](Sample& s) { stacked::sample(s, 3); },
    .workloads = with_each("bias", {0}, {{sentences(64), 256}}),
    .page = {
        .rounded = true,
        .prepared_as = "GRU",
        .examples = {{"One layer",
                      "w = [[1], [1], [1]]; b = [0, 0, 1]; gru(sequences([[1], [2]], [[3]]), [w, w, b, b])"},
                     {"The reset gate before the product",
                      "w = [[1], [1], [1]]; b = [0, 0, 1]; gru(sequences([[1], [2]], [[3]]), [w, w, b, b], "
                      "linear_before_reset=false)"},
                     {"Two layers in both directions",
                      "w = [[1], [1], [1]]; v = [[1, 2], [1, 2], [1, 2]]; gru(sequences([[1], [2]]), [w, w, "
                      "w, w, v, w, v, w], num_layers=2, bidirectional=true, bias=false)"}},
        .edge_cases =
            {{"An empty sequence",
              "w = [[1], [1], [1]]; gru(sequences([], [[0]]), [w, w], h_0=[[[5], [0]]], bias=false)"},
             {"NaN", "w = [[1], [1], [1]]; gru(sequences([[nan], [0]], [[0]]), [w, w], bias=false)"},
             {"Saturation", "w = [[1], [1], [1]]; gru(sequences([[-1000]], [[1000]]), [w, w], bias=false)"}},
        .refusals = {{"Rows of the wrong width",
                      "w = [[1], [1], [1]]; gru(sequences([[1, 2]]), [w, w], bias=false)"}},
        .mxnet = stacked::mxnet,
        .pytorch = stacked::pytorch("GRU", " It always applies the reset gate after the product."),
        .onnx = {"GRU",
                 "It is one layer on a padded batch, with the gates in the order z, r, n. By default it "
                 "applies the reset gate before the product."}}};

}  // namespace raglan::decl
