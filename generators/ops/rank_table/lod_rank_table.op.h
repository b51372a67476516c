#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op lod_rank_table{
    .name = "lod_rank_table",
    .summary = "Sorts the entries of one LoD level by length, longest first.",
    .rule =
        "Entries of equal length keep their order. An entry's length is its number of entries in the next "
        "level, or its number of rows if the level is the last.",
    .form = Form::derived,
    .inputs = {lod_of("x", "The batch.")},
    .attrs = {{.name = "level",
               .type = AttrType::integer,
               .minimum = 0,
               .default_value = "0",
               .doc = "The level to rank; 0 is the outermost."}},
    .outputs = {{.kind = Kind::rank_table,
                 .dtype = DType::int64,
                 .ranks = {.min = 1, .max = 1},
                 .doc = "The table. Its `indices` and `lengths` have an element for each entry, and its spec "
                        "is the spec of either one."}},
    .traits = {.mixes_sequences = true, .reads_outer_levels = true},
    .page = {
        .examples = {{"One level", "lod_rank_table(sequences([1, 2], [3], [4, 5], [6, 7, 8, 9]))",
                      "Sequences 0 and 2 tie, and keep their order."},
                     {"The outer of two levels",
                      "lod_rank_table(float32([1, 2, 3, 4, 5, 6], lod=[[0, 1, 3], [0, 4, 5, 6]]), level=0)",
                      "Entry 0 has more rows, but entry 1 has more sequences."}},
        .edge_cases = {{"An empty sequence", "lod_rank_table(sequences([], [1]))"},
                       {"No sequences", "lod_rank_table(sequences())"}},
        .refusals = {{"No such level", "lod_rank_table(sequences([1]), level=1)"}},
        .paddle = {"control_flow.lod_rank_table"},
        .pytorch = {"PackedSequence.sorted_indices",
                    "Equal lengths may change their order, and empty sequences are refused."}}};

}  // namespace raglan::decl
