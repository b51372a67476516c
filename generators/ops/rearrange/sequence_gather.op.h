#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op sequence_gather{
    .name = "sequence_gather",
    .summary = "Picks rows from each sequence by their positions in it.",
    .rule =
        "Each sequence of `index` holds positions in the corresponding sequence of `x`. A negative position "
        "counts from that sequence's end, and one outside the sequence is refused.",
    .inputs = {batch_of(any_dtype),
               column_of_ids("index", "A column of positions, with as many sequences as `x`.")},
    .outputs = {{.rank_of = "x", .lod = {LodRule::kept, {"index"}}, .doc = "One row for each position."}},
    .gradient = {.rule = "Each row gets the sum of the gradients of its copies."},
    .traits = {.indexes_from_end = true},
    .sample = [](Sample& s) { s.output_of("index", "sequence_sort", "index"); },
    .workloads = at_widths(sentences(), {1, 64}),
    .page = {
        .picture = Picture::moved,
        .examples = {{"Positions from either end",
                      "sequence_gather(sequences([1, 2, 3], [4, 5]), sequences([2, 0], [-1], dtype=int64))"}},
        .edge_cases = {{"No positions",
                        "sequence_gather(sequences([1], []), sequences([], [], dtype=int32))"}},
        .refusals = {{"A position in the next sequence",
                      "sequence_gather(sequences([1], [2]), sequences([1], [0], dtype=int64))"}},
        .pytorch = {"torch.gather", "It works along a dense dimension."},
        .onnx = {"GatherElements", "It works along a dense dimension."}}};

}  // namespace raglan::decl
