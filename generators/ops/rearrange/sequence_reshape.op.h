#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op sequence_reshape{
    .name = "sequence_reshape",
    .summary = "Cuts each sequence into rows of another width.",
    .rule =
        "The elements keep their order and their sequences, so each sequence must hold a whole number of the "
        "new rows.",
    .form = Form::derived,
    .inputs = {{.name = "x",
                .ranks = {2, 2},
                .needs_lod = true,
                .layout = Layout::strided,
                .doc = "All the sequences, end to end."}},
    .attrs = {{.name = "new_dim", .type = AttrType::integer, .minimum = 1, .doc = "The new width."}},
    .outputs = {{.rank_of = "x",
                 .lod = {.rule = LodRule::rebuilt, .text = "counting the new rows"},
                 .layout = Layout::strided,
                 .doc = "A view of `x`, or a copy if its strides allow none."}},
    .gradient = {.rule = "`x` gets g, in its own shape."},
    .traits = {.skips_huge_test = true},
    .page = {
        .picture = Picture::moved,
        .examples =
            {{"Wider rows",
              "sequence_reshape(sequences([[1, 2], [3, 4]], [[5, 6], [7, 8], [9, 10], [11, 12]]), 4)"}},
        .edge_cases = {{"An empty sequence, and NaN", "sequence_reshape(sequences([], [[1, nan]]), 1)"},
                       {"No sequences", "sequence_reshape(float32([], shape=[0, 2], lod=[[0]]), 3)"}},
        .refusals = {{"A sequence that does not divide", "sequence_reshape(sequences([[1]], [[2]]), 2)"}},
        .paddle = {"sequence_reshape", "It takes one level, and copies."}}};

}  // namespace raglan::decl
