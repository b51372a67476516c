#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Op sequence_softmax{
    .name = "sequence_softmax",
    .summary = "Normalises over the rows of each sequence.",
    .rule =
        "`exp(x - m) / sum(exp(x - m))`, where the maximum m and the sum run down the rows of one "
        "sequence, for each position in the row on its own. All -inf gives zeros. A NaN or +inf makes "
        "that position NaN throughout its sequence.",
    .inputs = {{.name = "x",
                .dtypes = floats,
                .ranks = {.min = 1},
                .needs_lod = true,
                .doc = "All the sequences, end to end."}},
    .outputs = {{.doc = "Has the dtype, shape and LoD of `x`."}}};

}  // namespace raglan::decl
