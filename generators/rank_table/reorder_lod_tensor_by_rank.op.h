#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Op reorder_lod_tensor_by_rank{
    .name = "reorder_lod_tensor_by_rank",
    .summary = "Puts the items of a tensor in the order of a rank table.",
    .rule =
        "Item k of `out` is item `indices[k]` of `x`. An item is an entry of LoD level 0 with everything "
        "under it, or a row if there is no LoD.",
    .inputs = {{.name = "x",
                .ranks = {.min = 1},
                .doc = "Has one item for each entry of the table; their lengths are free."},
               {.name = "rank_table",
                .kind = Kind::rank_table,
                .doc = "May come from any level of any tensor."}},
    .outputs = {{.doc = "Has the dtype and shape of `x`, and its LoD in the new order."}}};

}  // namespace raglan::decl
