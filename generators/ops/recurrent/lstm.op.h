#pragma once

#include "generators/ops/recurrent/arguments.h"

namespace raglan::decl {

inline const Op lstm{
    .name = "lstm",
    .summary = "Runs layers of long short-term memory over each sequence.",
    .formula =
        R"(c' = s(a_{f} + u_{f}) \cdot c + s(a_{i} + u_{i}) \cdot \tanh(a_{g} + u_{g}), \quad h' = s(a_{o} + u_{o}) \cdot \tanh(c'))",
    .rule = stacked::rule +
            " The logistic function is s. The gates are blocks of H rows of the weights, in the order i, f, "
            "g, o.",
    .inputs = {stacked::x,
               stacked::weights("4H", " With a projection, \"w_hr\" of shape [`proj_size`, H] comes last."),
               stacked::initial("h_0"), stacked::initial("c_0")},
    .attrs = {stacked::num_layers,
              stacked::bidirectional,
              stacked::bias,
              {.name = "proj_size",
               .type = AttrType::integer,
               .minimum = 0,
               .default_value = "0",
               .doc = "If it is not 0, each h is multiplied by \"w_hr\". The width of h is then `proj_size`, "
                      "in `h_0` and \"w_hh\" too."}},
    .outputs = {stacked::out, stacked::final_state("h_n", "h_0"), stacked::final_state("c_n", "c_0")},
    .gradient = {.rule = "The gradients flow back through time from `out` and from the final states. An "
                         "empty sequence passes the gradient of its final state straight to its initial one.",
                 .needs = {"x", "weights", "h_0", "c_0"},
                 .saves = "each row's gate pre-activations and states"},
    .sample = [](Sample& s) { stacked::sample(s, 4); },
    .workloads = with_each(
        "bias", {0},
        at_widths(sentences(64), {32, 100, 200, 256}) + Workloads{{sentences(1), 128}, {sentences(), 64}}),
    .page = {
        .rounded = true,
        .prepared_as = "LSTM",
        .examples =
            {{"One layer",
              "w = [[1], [1], [1], [1]]; b = [0, 1, 0, 0]; lstm(sequences([[1], [2]], [[3]]), [w, w, b, b])"},
             {"Both directions",
              "w = [[1], [1], [1], [1]]; lstm(sequences([[1], [2]]), [w, w, w, w], bidirectional=true, "
              "bias=false)"},
             {"Two layers, each with a projection",
              "w = [[1], [1], [1], [1]]; p = [[2]]; lstm(sequences([[1], [2]]), [w, w, p, w, w, p], "
              "num_layers=2, bias=false, proj_size=1)"}},
        .edge_cases =
            {{"An empty sequence",
              "w = [[1], [1], [1], [1]]; lstm(sequences([], [[0]]), [w, w], h_0=[[[5], [0]]], c_0=[[[7], "
              "[0]]], bias=false)"},
             {"NaN", "w = [[1], [1], [1], [1]]; lstm(sequences([[nan], [0]], [[0]]), [w, w], bias=false)"},
             {"Saturation",
              "w = [[1], [1], [1], [1]]; lstm(sequences([[-1000]], [[1000]]), [w, w], bias=false)"}},
        .refusals =
            {{"Too few weights", "w = [[1], [1], [1], [1]]; lstm(sequences([[1]]), [w, w])"},
             {"Too many states",
              "w = [[1], [1], [1], [1]]; lstm(sequences([[1]]), [w, w], h_0=[[[0], [0]]], bias=false)"}},
        .mxnet = stacked::mxnet,
        .pytorch = stacked::pytorch("LSTM"),
        .onnx = {"LSTM", "It is one layer on a padded batch, with the gates in the order i, o, f, g."}}};

}  // namespace raglan::decl
