#pragma once

#include "generators/interface/schema/inputs.h"
#include "generators/ops/rearrange/workloads.h"

namespace raglan::decl {

inline const Op sequence_unpad{
    .name = "sequence_unpad",
    .summary = "Drops the padding of a dense batch.",
    .rule =
        "This is the inverse of `sequence_pad`: sequence s is the first `length` steps of row s of `x`. If a "
        "step is one element with no dimension of its own, `out` is a column of shape [n, 1].",
    .inputs =
        {{.name = "x",
          .ranks = {.min = 2},
          .doc =
              "The padded batch. Its dimensions are the sequences, the steps, and then the shape of a step."},
         host_column("length", "A column with a value for each sequence, from 0 to the number of steps.")},
    .outputs = {{.ranks = {2, max_rank - 1},
                 .lod = {.rule = LodRule::other, .text = "one level, from `length`"},
                 .doc = "All the sequences, end to end."}},
    .gradient = {.rule = "Each step gets the gradient of its row, and the padding gets 0."},
    .sample =
        [](Sample& s) {
          s.per_sequence("x", {s.longest, s.width});
          s.column("length", s.lengths);
        },
    .workloads = padding_workloads(),
    .page = {.picture = Picture::moved,
             .examples = {{"Three sequences",
                           "sequence_unpad([[1, 2, 3], [4, 5, 6], [7, 8, 9]], int64([3, 0, 1]))"}},
             .edge_cases = {{"Steps of two, and NaN", "sequence_unpad([[[1, nan], [0, 0]]], int32([1]))"},
                            {"No sequences", "sequence_unpad(float32([], shape=[0, 3]), int64([]))"}},
             .refusals = {{"A length past the steps", "sequence_unpad([[1, 2]], int64([3]))"},
                          {"A length too many", "sequence_unpad([[1, 2]], int64([1, 1]))"}},
             .paddle = {"sequence_unpad"},
             .pytorch = {"torch.nn.utils.rnn.unpad_sequence",
                         "It gives a list, and time is dimension 0 without \"batch_first\"."}}};

}  // namespace raglan::decl
