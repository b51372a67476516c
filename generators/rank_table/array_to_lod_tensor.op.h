#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Op array_to_lod_tensor{
    .name = "array_to_lod_tensor",
    .summary = "Joins time steps into a batch in its original order.",
    .rule =
        "The inverse of `lod_tensor_to_array`. There are as many steps as the longest length, and step t "
        "has an item for each length above t. No steps give `float32` of shape [0].",
    .inputs = {{.name = "x",
                .kind = Kind::tensor_list,
                .ranks = {.min = 1},
                .doc = "The steps, alike in dtype, row shape and LoD depth."},
               {.name = "rank_table", .kind = Kind::rank_table, .doc = "The table that the steps follow."}},
    .outputs = {
        {.doc =
             "Its LoD is the table's outer levels, then the ranked level, then the levels of the steps."}}};

}  // namespace raglan::decl
