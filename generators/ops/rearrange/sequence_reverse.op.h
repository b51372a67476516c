#pragma once

#include "generators/interface/schema/inputs.h"
#include "generators/ops/rearrange/workloads.h"

namespace raglan::decl {

inline const Op sequence_reverse{
    .name = "sequence_reverse",
    .summary = "Reverses the rows of each sequence.",
    .rule = "The sequences keep their order, and so do the elements of a row.",
    .inputs = {batch_of(any_dtype)},
    .outputs = {{.shape_of = "x", .lod = {LodRule::kept}, .doc = "The reversed sequences."}},
    .gradient = {.rule = "Each row gets the gradient of the row that it became."},
    .workloads = sequence_copy_workloads(),
    .page = {.picture = Picture::moved,
             .examples = {{"Rows of two",
                           "sequence_reverse(sequences([[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10]]))"}},
             .edge_cases = {{"An empty sequence, and NaN", "sequence_reverse(sequences([], [nan, 1]))"},
                            {"No sequences", "sequence_reverse(sequences())"}},
             .refusals = {{"In place", "x = sequences([1, 2]); sequence_reverse(x, out=x)"}},
             .paddle = {"sequence_reverse", "It takes one level."},
             .mxnet = {"SequenceReverse", "It takes a padded batch, with time as dimension 0."},
             .onnx = {"ReverseSequence", "It takes a padded batch."}}};

}  // namespace raglan::decl
