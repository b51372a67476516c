#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op sequence_positions{
    .name = "sequence_positions",
    .summary = "Numbers the rows of each sequence from 0.",
    .rule = "The result is a column of ids, ready for `lookup_table` and a table of position embeddings.",
    .inputs = {lod_of("x", "The batch.")},
    .outputs = {{.dtype = DType::int64,
                 .ranks = {2, 2},
                 .lod = {LodRule::kept},
                 .doc = "The position of each row, in the shape [n, 1]."}},
    .workloads = {{sentences(), 1}, {graph(), 1}},
    .page = {
        .picture = Picture::mapped,
        .examples = {{"Three sequences", "sequence_positions(sequences([7, 8, 9], [], [5, 6]))"}},
        .edge_cases = {{"Two levels", "sequence_positions(float32([nan, 0, 0], lod=[[0, 2], [0, 1, 3]]))"},
                       {"No sequences", "sequence_positions(sequences())"}}}};

}  // namespace raglan::decl
