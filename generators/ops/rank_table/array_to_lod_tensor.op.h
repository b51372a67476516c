#pragma once

#include "generators/interface/schema/op.h"
#include "generators/ops/rank_table/workloads.h"

namespace raglan::decl {

inline const Op array_to_lod_tensor{
    .name = "array_to_lod_tensor",
    .summary = "Joins time steps into a batch in its original order.",
    .rule =
        "This is the inverse of `lod_tensor_to_array`. There are as many steps as the longest length, and "
        "step t has an item for each length above t. An empty list of steps gives a `float32` tensor of "
        "shape [0].",
    .inputs = {{.name = "x",
                .kind = Kind::tensor_list,
                .ranks = {.min = 1},
                .doc = "The steps, which all have the same dtype, row shape and LoD depth."},
               {.name = "rank_table", .kind = Kind::rank_table, .doc = "The table that the steps follow."}},
    .outputs = {{.rank_of = "x",
                 .lod = {.rule = LodRule::other,
                         .text = "the table's outer levels, the ranked level, then the levels of the steps"},
                 .doc = "The batch."}},
    .gradient = {.rule = "Each row gets the gradient of the row that it became."},
    .traits = {.skips_huge_test = true},
    .sample = [](Sample& s) { s.output_of("x", "lod_tensor_to_array"); },
    .workloads = ranked_move_workloads(),
    .page = {.picture = Picture::moved,
             .examples = {{"There and back",
                           "batch = sequences([1, 2], [3], [4, 5, 6]); table = lod_rank_table(batch); steps "
                           "= lod_tensor_to_array(batch, table); array_to_lod_tensor(steps, table)"}},
             .edge_cases = {{"An empty sequence, and NaN",
                             "array_to_lod_tensor([[nan]], lod_rank_table(sequences([], [0])))"},
                            {"No steps", "array_to_lod_tensor([], lod_rank_table(sequences([], [])))"}},
             .refusals = {{"A step too few", "array_to_lod_tensor([[1]], lod_rank_table(sequences([0, 0])))"},
                          {"A step of the wrong size",
                           "array_to_lod_tensor([[1, 2]], lod_rank_table(sequences([0])))"}},
             .paddle = {"control_flow.array_to_lod_tensor"},
             .pytorch = {"torch.nn.utils.rnn.unpack_sequence",
                         "It takes the steps end to end, and gives a list of sequences."}}};

}  // namespace raglan::decl
