#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op sequence_lengths{
    .name = "sequence_lengths",
    .summary = "Counts the rows of each sequence.",
    .rule = "The lengths are those of the last level of the LoD.",
    .inputs = {lod_of("x", "The batch.")},
    .outputs = {{.dtype = DType::int64,
                 .ranks = {1, 1},
                 .lod = {LodRule::outer_levels},
                 .doc = "One length for each sequence."}},
    .page = {
        .made_on_host = true,
        .examples = {{"Three sequences", "sequence_lengths(sequences([4, 5], [], [6]))"}},
        .edge_cases = {{"Two levels", "sequence_lengths(float32([1, 2, 3], lod=[[0, 2, 3], [0, 1, 3, 3]]))"},
                       {"No sequences", "sequence_lengths(sequences())"}}}};

}  // namespace raglan::decl
