#pragma once

#include "generators/interface/schema/op.h"
#include "generators/ops/rank_table/workloads.h"

namespace raglan::decl {

inline const Op lod_tensor_to_array{
    .name = "lod_tensor_to_array",
    .summary = "Splits a batch into one tensor for each time step.",
    .rule =
        "Step t holds child t of each ranked entry that is longer than t, in the table's order. A child is a "
        "row if the table ranks the last level, and otherwise an entry of the next level with everything "
        "under it.",
    .inputs = {{.name = "x",
                .ranks = {.min = 1},
                .needs_lod = true,
                .doc = "The batch. Its lengths at the table's level must be those of the table."},
               {.name = "rank_table",
                .kind = Kind::rank_table,
                .doc = "The table that gives the level and the order."}},
    .outputs = {{.kind = Kind::tensor_list,
                 .rank_of = "x",
                 .lod = {.rule = LodRule::other, .text = "the levels below the table's"},
                 .doc = "The steps. There are as many as the longest length."}},
    .gradient = {.rule = "Each row gets the gradient of the row that it became."},
    .traits = {.mixes_sequences = true},
    .workloads = ranked_move_workloads(),
    .page = {
        .picture = Picture::moved,
        .examples =
            {{"Rows as steps",
              "x = sequences([1, 2], [3], [4, 5, 6]); lod_tensor_to_array(x, lod_rank_table(x))",
              "The longest sequence comes first in every step, so the batch only ever shrinks from its end."},
             {"Sequences as steps",
              "x = float32([1, 2, 3, 4, 5, 6], lod=[[0, 1, 3], [0, 2, 3, 6]]); lod_tensor_to_array(x, "
              "lod_rank_table(x, level=0))",
              "Step t holds sentence t of each document, and has a LoD of its own."}},
        .edge_cases = {{"An empty sequence, and NaN",
                        "x = sequences([], [nan]); lod_tensor_to_array(x, lod_rank_table(x))"},
                       {"No rows", "x = sequences([], []); lod_tensor_to_array(x, lod_rank_table(x))"}},
        .refusals = {{"A table of other lengths",
                      "lod_tensor_to_array(sequences([1, 2]), lod_rank_table(sequences([0])))"}},
        .paddle = {"control_flow.lod_tensor_to_array"},
        .pytorch = {"torch.nn.utils.rnn.pack_sequence",
                    "The steps lie end to end in one tensor. Empty sequences are refused."}}};

}  // namespace raglan::decl
