#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Op shrink_rnn_memory{
    .name = "shrink_rnn_memory",
    .summary = "Drops the states of the sequences that have ended, without copying.",
    .rule =
        "Keeps the first n items of `x`, where n is the number of the table's lengths that are above `i`.",
    .form = Form::derived,
    .inputs = {{.name = "x",
                .ranks = {.min = 1},
                .layout = Layout::strided,
                .doc = "At least n items, in the table's order. Without a LoD, an item is a row."},
               {.name = "rank_table", .kind = Kind::rank_table, .doc = "Gives the lengths."}},
    .attrs = {{.name = "i", .type = AttrType::integer, .minimum = 0, .doc = "The time step."}},
    .outputs = {
        {.layout = Layout::strided, .doc = "A view of `x`, with the LoD of the items that are kept."}}};

}  // namespace raglan::decl
