#pragma once

#include "generators/ops/recurrent/arguments.h"

namespace raglan::decl {

inline const Choices nonlinearities{.type = "Nonlinearity", .values = {"tanh", "relu"}};

inline const Op rnn{
    .name = "rnn",
    .summary = "Runs plain recurrent layers over each sequence.",
    .formula = "h' = `nonlinearity`(a + u)",
    .rule = stacked::rule,
    .inputs = {stacked::x, stacked::weights("H"), stacked::initial("h_0")},
    .attrs = {stacked::num_layers,
              stacked::bidirectional,
              stacked::bias,
              {.name = "nonlinearity",
               .type = AttrType::choice,
               .choices = &nonlinearities,
               .default_value = "tanh",
               .doc = "The activation."}},
    .outputs = {stacked::out, stacked::final_state("h_n", "h_0")},
    .gradient = {.rule = "The gradients flow back through time from `out` and from the final states. An "
                         "empty sequence passes the gradient of its final state straight to its initial one.",
                 .needs = {"x", "weights", "h_0"},
                 .saves = "each row's gate pre-activations and states"},
    .sample = [](Sample& s) { stacked::sample(s, 1); },
    .workloads = with_each("bias", {0}, {{sentences(64), 256}}),
    .page = {.rounded = true,
             .prepared_as = "RNN",
             .examples = {{"One layer", "rnn(sequences([[1], [2]], [[3]]), [[[0.5]], [[-1]], [0], [0.25]])"},
                          {"Running sums from both ends",
                           "w = [[1]]; rnn(sequences([[1], [2], [3]], [[4]]), [w, w, w, w], "
                           "bidirectional=true, bias=false, nonlinearity=relu)"},
                          {"Two layers",
                           "w = [[1]]; rnn(sequences([[1], [2], [3]]), [w, w, w, w], num_layers=2, "
                           "bias=false, nonlinearity=relu)"}},
             .edge_cases =
                 {{"An empty sequence",
                   "w = [[1]]; rnn(sequences([], [[0]]), [w, w], h_0=[[[5], [0]]], bias=false)"},
                  {"NaN",
                   "w = [[1]]; rnn(sequences([[nan], [0]], [[0]]), [w, w], bias=false, nonlinearity=relu)"}},
             .refusals = {{"A misshapen matrix", "rnn(sequences([[1]]), [[[1]], [[1, 2]]], bias=false)"}},
             .mxnet = stacked::mxnet,
             .pytorch = stacked::pytorch("RNN"),
             .onnx = {"RNN", "It is one layer on a padded batch."}}};

}  // namespace raglan::decl
