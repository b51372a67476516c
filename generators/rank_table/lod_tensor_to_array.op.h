#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Op lod_tensor_to_array{
    .name = "lod_tensor_to_array",
    .summary = "Splits a batch into one tensor for each time step.",
    .rule =
        "Step t holds child t of each ranked entry that is longer than t, in the table's order. A child "
        "is a row if the table ranks the last level, and otherwise an entry of the next level with "
        "everything under it.",
    .inputs = {{.name = "x",
                .ranks = {.min = 1},
                .needs_lod = true,
                .doc = "At the table's level it has the table's lengths."},
               {.name = "rank_table", .kind = Kind::rank_table, .doc = "Gives the level and the order."}},
    .outputs = {
        {.kind = Kind::tensor_list,
         .doc = "As many steps as the longest length. Their LoD is made of the levels below the table's."}}};

}  // namespace raglan::decl
