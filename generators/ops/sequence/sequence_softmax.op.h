#pragma once

#include "generators/interface/schema/op.h"
#include "generators/ops/sequence/workloads.h"

namespace raglan::decl {

inline const Op sequence_softmax{
    .name = "sequence_softmax",
    .summary = "Normalises over the rows of each sequence.",
    .formula = R"(`out`_{r} = \frac{e^{`x`_{r} - m}}{\sum_{q \in s} e^{`x`_{q} - m}})",
    .rule =
        "Here s is the sequence of row r, and m its maximum. Each column is normalised separately. A column "
        "that is all -inf in a sequence gives zeros there. A NaN or +inf makes its column NaN throughout its "
        "sequence.",
    .inputs = {{.name = "x",
                .dtypes = floats,
                .ranks = {.min = 1},
                .needs_lod = true,
                .doc = "All the sequences, end to end."}},
    .outputs = {{.shape_of = "x", .lod = {LodRule::kept}, .doc = "The weights."}},
    .gradient = {.rule =
                     "`x` gets `out` times (g - s), where s is the sum of g times `out` over the sequence.",
                 .needs = {"out"}},
    .traits = {.math = Math::softmax, .reduces = true},
    .workloads = score_workloads(),
    .page = {.picture = Picture::mapped,
             .rounded = true,
             .examples = {{"Scores to weights", "sequence_softmax(sequences([1, 2, 3], [7], [5, 5]))"},
                          {"Several heads", "sequence_softmax(sequences([[0, 1], [0, 3]], [[4, 4]]))",
                           "Each column sums to 1 down a sequence. Nothing is summed along a row."}},
             .edge_cases = {{"Large scores", "sequence_softmax(sequences([1000, 1001]))"},
                            {"-inf", "sequence_softmax(sequences([-inf, 0], [-inf, -inf]))"},
                            {"NaN and +inf", "sequence_softmax(sequences([nan, 0], [inf, 0], [0]))"},
                            {"An empty sequence", "sequence_softmax(sequences([], [2]))"}},
             .refusals = {{"In place", "x = sequences([1, 2]); sequence_softmax(x, out=x)"}},
             .paddle = {"sequence_softmax", "It takes one element a row, and large scores give NaN."},
             .mxnet = {"softmax", "It takes a padded batch, with \"use_length\". All -inf gives NaN."},
             .pytorch = {"torch.softmax", "It takes a dense or a nested tensor. All -inf gives NaN."},
             .onnx = {"Softmax", "It takes only a dense tensor. In ONNX Runtime all -inf gives NaN."}}};

}  // namespace raglan::decl
