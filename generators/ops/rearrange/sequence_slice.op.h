#pragma once

#include "generators/interface/schema/inputs.h"
#include "generators/ops/rearrange/workloads.h"

namespace raglan::decl {

inline const Op sequence_slice{
    .name = "sequence_slice",
    .summary = "Keeps a range of rows from each sequence.",
    .rule =
        "Each sequence keeps `length` rows, from its own row `offset` on. A range that leaves its sequence "
        "is refused.",
    .inputs = {batch_of(any_dtype),
               host_column("offset", "A column with the first row to keep in each sequence."),
               host_column("length", "A column with the number of rows to keep in each.")},
    .outputs = {{.rank_of = "x",
                 .lod = {.rule = LodRule::rebuilt, .text = "with the lengths in `length`"},
                 .doc = "The ranges."}},
    .gradient = {.rule = "A row that is kept gets its gradient, and the others get 0."},
    .sample =
        [](Sample& s) {
          Integers offset = s.lengths;
          Integers length = s.lengths;
          for (std::size_t i = 0; i < offset.size(); ++i) {
            offset[i] /= 3;
            length[i] -= offset[i];
          }
          s.column("offset", offset);
          s.column("length", length);
        },
    .workloads = sequence_copy_workloads(),
    .page = {.picture = Picture::moved,
             .examples = {{"A range of each",
                           "sequence_slice(sequences([1, 2, 3, 4], [5, 6]), int64([1, 0]), int64([2, 1]))"}},
             .edge_cases = {{"Nothing from the end, and NaN",
                             "sequence_slice(sequences([1], [nan]), int32([1, 0]), int32([0, 1]))"},
                            {"No sequences", "sequence_slice(sequences(), int64([]), int64([]))"}},
             .refusals = {{"Into the next sequence",
                           "sequence_slice(sequences([1, 2], [3]), int64([1, 0]), int64([2, 1]))"}},
             .paddle = {"sequence_slice", "It takes one level."}}};

}  // namespace raglan::decl
