#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op sequence_first_step{
    .name = "sequence_first_step",
    .summary = "Takes the first row of each sequence.",
    .rule = "This is `sequence_pool` with the type \"first\". An empty sequence gives zeros.",
    .inputs =
        {{.name = "x", .ranks = {.min = 1}, .needs_lod = true, .doc = "All the sequences, end to end."}},
    .outputs = {{.rank_of = "x", .lod = {LodRule::outer_levels}, .doc = "One row for each sequence."}},
    .gradient = {.rule = "The first row of each sequence gets g, and the other rows get 0."},
    .page = {.picture = Picture::moved,
             .examples = {{"Rows of two",
                           "sequence_first_step(sequences([[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10]]))"}},
             .edge_cases = {{"An empty sequence", "sequence_first_step(sequences([1, 2], []))"},
                            {"NaN", "sequence_first_step(sequences([nan, 1], [2, nan]))"},
                            {"No sequences", "sequence_first_step(sequences())"}},
             .refusals = {{"In place", "x = sequences([1], [2]); sequence_first_step(x, out=x)"}},
             .paddle = {"sequence_first_step"}}};

}  // namespace raglan::decl
