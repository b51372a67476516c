#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op max_sequence_len{
    .name = "max_sequence_len",
    .summary = "Gives the longest length in a rank table.",
    .rule = "The result is the table's first length, or 0 if it has no entries.",
    .inputs = {{.name = "rank_table", .kind = Kind::rank_table, .doc = "The table to read."}},
    .outputs = {{.dtype = DType::int64,
                 .ranks = {.min = 1, .max = 1},
                 .layout = Layout::strided,
                 .doc = "A tensor of one element."}},
    .traits = {.mixes_sequences = true},
    .page = {.examples = {{"The number of time steps",
                           "max_sequence_len(lod_rank_table(sequences([1, 2], [3, 4, 5])))"}},
             .edge_cases = {{"Only empty sequences", "max_sequence_len(lod_rank_table(sequences([], [])))"},
                            {"No sequences", "max_sequence_len(lod_rank_table(sequences()))"}},
             .paddle = {"control_flow.max_sequence_len"}}};

}  // namespace raglan::decl
