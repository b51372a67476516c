#pragma once

#include "generators/ops/layers/arguments.h"

namespace raglan::decl {

inline const Op sequence_conv{
    .name = "sequence_conv",
    .summary = "Convolves each sequence along its rows.",
    .formula =
        R"(`out`_{t} = `act`(`bias` + \sum_{k} `x`_{t \cdot `stride` + `padding_start` + k} \cdot `filter`_{k}))",
    .rule =
        "Here t counts from the start of a sequence, and k runs over the `filter_size` blocks of `filter`. "
        "Rows outside the sequence count as zeros.",
    .inputs =
        {{.name = "x", .dtypes = floats, .ranks = {2, 2}, .needs_lod = true, .doc = "Rows of C channels."},
         {.name = "filter",
          .same_dtype_as = "x",
          .ranks = {2, 2},
          .doc = "A block of C rows for each tap, with N columns."},
         zeros_or("bias", {1, 2}, "The bias, of shape [N] or [1, N].")},
    .attrs = {{.name = "filter_size",
               .type = AttrType::integer,
               .minimum = 1,
               .default_value = "3",
               .doc = "The number of taps."},
              {.name = "padding_start",
               .type = AttrType::integer,
               .optional = true,
               .doc = "The offset of the first tap from the current row. If it is left out, the first tap is "
                      "half of `filter_size` back, rounded down."},
              {.name = "stride",
               .type = AttrType::integer,
               .minimum = 1,
               .default_value = "1",
               .doc = "The distance between the rows that are computed."},
              last_activation},
    .outputs = {{.rank_of = "x",
                 .lod = {LodRule::rebuilt,
                         {"x"},
                         "each length of the last level is divided by `stride`, and rounded up"},
                 .doc = "Rows of N channels."}},
    .gradient = {.rule = "The gradient is that of `fc` on the windows. Each row of `x` gets the sum over the "
                         "windows that it is in.",
                 .needs = {"x", "filter", "bias", {"out", Condition{"act", {"relu", "sigmoid", "tanh"}}}}},
    .traits = {.reduces = true},
    .sample =
        [](Sample& s) {
          const std::int64_t fan_in = s.number("filter_size") * s.width;
          s.weights("filter", {fan_in, s.height}, fan_in);
          s.fixed("bias", {s.height});
        },
    .workloads = at_widths(sentences(256), {50, 256}),
    .page = {.examples = {{"Each row with its neighbours",
                           "sequence_conv(sequences([[1], [2], [3]], [[4]]), [[100], [10], [1]])"},
                          {"Every other pair of rows",
                           "sequence_conv(sequences([[1], [2], [3]], [[4], [5]]), [[10], [1]], bias=[-15], "
                           "filter_size=2, padding_start=0, stride=2, act=relu)"}},
             .edge_cases = {{"An empty sequence", "sequence_conv(sequences([], [[2]]), [[1], [1], [1]])"},
                            {"NaN", "sequence_conv(sequences([[nan]], [[2]]), [[1], [1], [1]])"},
                            {"An infinite tap outside the sequence",
                             "sequence_conv(sequences([[2]]), [[inf], [1], [1]])"}},
             .refusals = {{"Too few taps", "sequence_conv(sequences([[1]]), [[1], [1]])"}},
             .paddle = {"sequence_conv", "It makes its own parameters, and its `stride` must be 1."},
             .pytorch = {"torch.nn.functional.conv1d",
                         "It takes a padded batch, with the channels before the time."},
             .onnx = {"Conv", "It takes a padded batch, with the channels before the time."}}};

}  // namespace raglan::decl
