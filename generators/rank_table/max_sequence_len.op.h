#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Op max_sequence_len{
    .name = "max_sequence_len",
    .summary = "Gives the longest length in a rank table.",
    .rule = "The table's first length, or 0 if it has no entries.",
    .inputs = {{.name = "rank_table", .kind = Kind::rank_table, .doc = "The table to read."}},
    .outputs = {{.layout = Layout::strided, .doc = "`int64`, of shape [1]."}}};

}  // namespace raglan::decl
