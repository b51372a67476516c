#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Op sequence_first_step{
    .name = "sequence_first_step",
    .summary = "Takes the first row of each sequence.",
    .rule = "`sequence_pool` with `first`. An empty sequence gives zeros.",
    .inputs =
        {{.name = "x", .ranks = {.min = 1}, .needs_lod = true, .doc = "All the sequences, end to end."}},
    .outputs = {{.doc = "One row for each sequence, with the LoD of `x` less its last level."}}};

}  // namespace raglan::decl
