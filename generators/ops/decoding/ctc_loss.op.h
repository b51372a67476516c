#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op ctc_loss{
    .name = "ctc_loss",
    .summary = "Gives the connectionist temporal classification (CTC) loss of each sequence.",
    .formula = R"(`out`_{s} = -\ln \sum_{p} P(p))",
    .rule =
        "Here p runs over the paths of classes through sequence s that `ctc_align` would turn into its "
        "label. P(p) "
        "is the product, over the rows, of the softmax of `x` at the path's class. The sums over time are "
        "kept in "
        "`float64`, so long sequences stay accurate. A label may be empty. One that no path can spell gives "
        "inf. A "
        "class that is outside `x`, or equal to `blank`, is refused.",
    .inputs = {{.name = "x",
                .dtypes = floats,
                .ranks = {2, 2},
                .needs_lod = true,
                .doc = "A score for each class at each row, before the softmax."},
               column_of_ids("label", "A column of classes, with as many sequences as `x`.")},
    .attrs = {{.name = "blank",
               .type = AttrType::integer,
               .minimum = 0,
               .default_value = "0",
               .doc = "The class that stands for no label."}},
    .outputs = {{.ranks = {2, 2}, .doc = "The loss of each sequence, in the shape [sequences, 1]."}},
    .gradient = {.rule =
                     "`x` gets g times (softmax(x) - p), where p is the posterior probability of each class "
                     "at each row, given `label`. A sequence whose loss is inf gets zeros. The memory is "
                     "proportional to each sequence's rows times its labels.",
                 .needs = {"x"},
                 .saves = "the gradient of the sum of the losses"},
    .traits = {.reduces = true},
    .sample =
        [](Sample& s) {
          // The ids that `ctc_align` leaves can always be spelled. Without a vocabulary they are below 10.
          s.ragged("x", {std::max({s.height, s.vocabulary, std::int64_t{10}})});
          s.output_of("label", "ctc_align");
        },
    .workloads = {{.batch = paragraphs(32), .width = 29, .vocabulary = 2},
                  {.batch = sentences(32), .width = 1000, .vocabulary = 1000}},
    .page = {
        .picture = Picture::reduced,
        .rounded = true,
        .examples = {{"One label in two rows",
                      "ctc_loss(sequences([[0, 0], [0, 0]]), sequences([1], dtype=int64))",
                      "Three of the four paths spell the label, so the loss is -ln(3 / 4)."}},
        .edge_cases =
            {{"An empty label, and a repeat with no room for a blank",
              "ctc_loss(sequences([[0, 0]], [[0, 0], [0, 0]]), sequences([], [1, 1], dtype=int64))"},
             {"An empty sequence, and NaN",
              "ctc_loss(sequences([], [[nan, 0]]), sequences([], [1], dtype=int32))"},
             {"The last class as the blank",
              "ctc_loss(sequences([[0, 1]]), sequences([0], dtype=int64), blank=1)"},
             {"No sequences", "ctc_loss(float32([], shape=[0, 2], lod=[[0]]), sequences(dtype=int64))"}},
        .refusals = {{"The blank as a label", "ctc_loss(sequences([[0, 0]]), sequences([0], dtype=int64))"},
                     {"No such class", "ctc_loss(sequences([[0, 0]]), sequences([2], dtype=int64))"}},
        .paddle = {"warpctc"},
        .mxnet = {"CTCLoss", "It takes a padded batch."},
        .pytorch = {
            "torch.nn.functional.ctc_loss",
            "It takes a padded batch of log-probabilities, and averages the losses unless told otherwise."}}};

}  // namespace raglan::decl
