#pragma once

#include "generators/interface/schema/inputs.h"
#include "generators/ops/rearrange/workloads.h"

namespace raglan::decl {

inline const Op sequence_expand{
    .name = "sequence_expand",
    .summary = "Repeats each item as often as a level of another LoD says.",
    .rule =
        "Item k of `x` is repeated as many times as length k in level `ref_level` of `y`, so a length of 0 "
        "drops it. Each copy is an item of its own. An item is an entry of LoD level 0 with everything under "
        "it, or a row if there is no LoD.",
    .inputs = {{.name = "x",
                .ranks = {.min = 1},
                .doc = "A tensor with one item for each entry of that level of `y`."},
               lod_of("y", "The batch whose lengths are the repeat counts.")},
    .attrs = {{.name = "ref_level",
               .type = AttrType::integer,
               .minimum = -1,
               .default_value = "-1",
               .doc = "The level of `y`, where -1 is the last."}},
    .outputs = {{.rank_of = "x",
                 .lod = {.rule = LodRule::rebuilt, .text = "with each item repeated"},
                 .doc = "The copies."}},
    .gradient = {.rule = "Each row of `x` gets the sum of the gradients of its copies. `y` gets zeros."},
    .sample =
        [](Sample& s) {
          s.per_sequence("x", {s.width});
          s.ragged("y", {0});
        },
    .workloads = sequence_copy_workloads(),
    .page = {
        .picture = Picture::moved,
        .examples =
            {{"Whole sequences", "sequence_expand(sequences([1, 2], [3]), sequences([0, 0], [0]))"},
             {"Rows, by an outer level",
              "sequence_expand([[1, 2], [3, 4]], float32([0, 0, 0, 0], lod=[[0, 1, 3], [0, 2, 3, 4]]), "
              "ref_level=0)",
              "`x` has no LoD, and so neither has `out`. To give it that of `y`, use `sequence_expand_as`."}},
        .edge_cases = {{"No repeats, and NaN", "sequence_expand(sequences([1], [nan]), sequences([], [0]))"},
                       {"No sequences", "sequence_expand(sequences(), sequences())"}},
        .refusals = {{"An item too many", "sequence_expand([1, 2], sequences([0]))"},
                     {"No such level", "sequence_expand([1], sequences([0]), ref_level=1)"}},
        .paddle = {"sequence_expand", "`x` has at most one level."},
        .pytorch = {"torch.repeat_interleave", "It repeats only rows, and takes the counts as a tensor."}}};

}  // namespace raglan::decl
