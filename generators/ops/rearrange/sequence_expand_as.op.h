#pragma once

#include "generators/interface/schema/inputs.h"
#include "generators/ops/rearrange/workloads.h"

namespace raglan::decl {

inline const Op sequence_expand_as{
    .name = "sequence_expand_as",
    .summary = "Repeats each row to the length of a sequence.",
    .formula = R"(`out`_{r} = `x`_{s}, \quad r \in s)",
    .rule =
        "Here r runs over the rows of sequence s of `y`. This restores the rows that `sequence_pool` "
        "removes, so that a value for each sequence can be combined with each of its rows.",
    .inputs = {{.name = "x",
                .ranks = {.min = 1},
                .doc = "One row for each sequence of `y`. Its own LoD is ignored."},
               lod_of("y", "The batch to match.")},
    .outputs = {{.rank_of = "x", .lod = {LodRule::kept, {"y"}}, .doc = "One row for each row of `y`."}},
    .gradient = {.rule = "Each row of `x` gets the sum of the gradients of its copies. `y` gets zeros."},
    .sample =
        [](Sample& s) {
          s.per_sequence("x", {s.width});
          s.ragged("y", {0});
        },
    .workloads = sequence_copy_workloads(),
    .page = {.picture = Picture::moved,
             .examples = {{"A row for each sequence",
                           "sequence_expand_as([[1, 2], [3, 4], [5, 6]], sequences([0, 0, 0], [], [0]))"}},
             .edge_cases = {{"NaN", "sequence_expand_as([nan], sequences([0, 0]))"},
                            {"No sequences", "sequence_expand_as([], sequences())"}},
             .refusals = {{"A row too many", "sequence_expand_as([1, 2], sequences([0]))"}},
             .paddle = {"sequence_expand_as", "`y` has one level."},
             .pytorch = {"torch.repeat_interleave", "It takes the lengths as a tensor."}}};

}  // namespace raglan::decl
