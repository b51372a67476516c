#pragma once

#include "generators/interface/schema/op.h"
#include "generators/ops/rank_table/workloads.h"

namespace raglan::decl {

inline const Op reorder_lod_tensor_by_rank{
    .name = "reorder_lod_tensor_by_rank",
    .summary = "Puts the items of a tensor in the order of a rank table.",
    .formula = "`out`_{k} = `x`_{`indices`_{k}}",
    .rule =
        "Here k counts items, and `indices` are those of `rank_table`. An item is an entry of LoD level 0 "
        "with everything under it, or a row if there is no LoD.",
    .inputs = {{.name = "x",
                .ranks = {.min = 1},
                .doc = "A tensor with one item for each entry of the table. The items may have any lengths."},
               {.name = "rank_table",
                .kind = Kind::rank_table,
                .doc = "The order. The table may come from any level of any tensor."}},
    .outputs = {{.shape_of = "x",
                 .lod = {.rule = LodRule::rebuilt, .text = "in the new order"},
                 .doc = "The items in the table's order."}},
    .gradient = {.rule = "Each row gets the gradient of the row that it became."},
    .traits = {.mixes_sequences = true},
    .workloads = ranked_move_workloads(),
    .page = {
        .picture = Picture::moved,
        .examples =
            {{"With a LoD",
              "x = sequences([1, 2], [3], [4, 5, 6]); reorder_lod_tensor_by_rank(x, lod_rank_table(x))",
              "Whole sequences move, and the longest comes first."},
             {"Without a LoD",
              "batch = sequences([0, 0], [0], [0, 0, 0]); reorder_lod_tensor_by_rank([[1, 2], [3, 4], [5, "
              "6]], lod_rank_table(batch))",
              "Rows move. This is how initial states come into the order of a batch's time steps."},
             {"With the table of another tensor",
              "batch = sequences([0, 0], [0], [0, 0, 0]); reorder_lod_tensor_by_rank(sequences([1, 2], [3, "
              "4, 5], [6]), lod_rank_table(batch))",
              "Only the table's order counts, so `out` is not sorted by its own lengths."}},
        .edge_cases = {{"An empty sequence, and NaN",
                        "x = sequences([], [nan]); reorder_lod_tensor_by_rank(x, lod_rank_table(x))"},
                       {"No sequences", "x = sequences(); reorder_lod_tensor_by_rank(x, lod_rank_table(x))"}},
        .refusals = {{"An item too many",
                      "reorder_lod_tensor_by_rank([1, 2], lod_rank_table(sequences([0])))"},
                     {"In place",
                      "x = sequences([1], [2, 3]); reorder_lod_tensor_by_rank(x, lod_rank_table(x), out=x)"}},
        .paddle = {"reorder_lod_tensor_by_rank"},
        .mxnet = {"take", "It moves only rows."},
        .pytorch = {"torch.index_select", "It moves only rows."},
        .onnx = {"Gather", "It moves only rows."}}};

}  // namespace raglan::decl
