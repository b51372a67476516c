#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op shrink_rnn_memory{
    .name = "shrink_rnn_memory",
    .summary = "Drops the states of the sequences that have ended, without copying.",
    .rule =
        "It keeps the first n items of `x`, where n is the number of the table's lengths that are above `i`.",
    .form = Form::derived,
    .inputs = {{.name = "x",
                .ranks = {.min = 1},
                .layout = Layout::strided,
                .doc = "At least n items, in the table's order. Without a LoD, an item is a row."},
               {.name = "rank_table", .kind = Kind::rank_table, .doc = "The table that gives the lengths."}},
    .attrs = {{.name = "i", .type = AttrType::integer, .minimum = 0, .doc = "The time step."}},
    .outputs = {{.rank_of = "x",
                 .lod = {.rule = LodRule::rebuilt, .text = "for the items that are kept"},
                 .layout = Layout::strided,
                 .doc = "A view of `x`."}},
    .gradient = {.rule = "A row that is kept gets its gradient, and the others get 0."},
    .traits = {.mixes_sequences = true, .reads_outer_levels = true},
    .page = {
        .picture = Picture::moved,
        .examples = {{"After the shortest has ended",
                      "batch = sequences([0, 0], [0], [0, 0, 0]); shrink_rnn_memory([[1, 2], [3, 4], [5, "
                      "6]], lod_rank_table(batch), i=1)",
                      "Two of the three sequences have a step 1."}},
        .edge_cases =
            {{"With a LoD, and NaN",
              "shrink_rnn_memory(sequences([1, nan], [3]), lod_rank_table(sequences([0], [])), i=0)"},
             {"Past the last step", "shrink_rnn_memory([[1, 2]], lod_rank_table(sequences([0])), i=5)"}},
        .refusals = {{"Too few items", "shrink_rnn_memory([1], lod_rank_table(sequences([0], [0])), i=0)"}},
        .paddle = {"control_flow.shrink_memory",
                   "When nothing is kept, its result has no dtype or row shape."}}};

}  // namespace raglan::decl
