#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Op sequence_last_step{
    .name = "sequence_last_step",
    .summary = "Takes the last row of each sequence.",
    .rule = "`sequence_pool` with `last`. An empty sequence gives zeros.",
    .inputs =
        {{.name = "x", .ranks = {.min = 1}, .needs_lod = true, .doc = "All the sequences, end to end."}},
    .outputs = {{.doc = "One row for each sequence, with the LoD of `x` less its last level."}}};

}  // namespace raglan::decl
