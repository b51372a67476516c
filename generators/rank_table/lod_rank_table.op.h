#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Op lod_rank_table{
    .name = "lod_rank_table",
    .summary = "Sorts the entries of one LoD level by length, longest first.",
    .rule = "Equal lengths keep their order. A length counts entries of the next level, or rows at the last.",
    .form = Form::derived,
    .inputs = {{.name = "x",
                .ranks = {.min = 1},
                .needs_lod = true,
                .layout = Layout::strided,
                .doc = "Only its LoD is read."}},
    .attrs = {{.name = "level",
               .type = AttrType::integer,
               .minimum = 0,
               .default_value = "0",
               .doc = "The level to rank; 0 is the outermost."}},
    .outputs = {{.kind = Kind::rank_table,
                 .doc = "Holds `indices` and `lengths`. Its spec is that of either: `int64`, with one "
                        "element for each entry."}}};

}  // namespace raglan::decl
