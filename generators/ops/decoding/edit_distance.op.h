#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op edit_distance{
    .name = "edit_distance",
    .summary = "Gives the Levenshtein distance between pairs of sequences.",
    .rule =
        "The distance is the fewest insertions, deletions and substitutions that turn sequence i of `x` into "
        "sequence i of `y`. A pair takes time in proportion to the product of its lengths, on one thread.",
    .inputs = {column_of_ids("x", "A column of ids: the hypotheses."),
               {.name = "y",
                .same_dtype_as = "x",
                .ranks = {1, 2},
                .needs_lod = true,
                .doc = "A column of ids with as many sequences: the references."}},
    .attrs = {{.name = "normalized",
               .type = AttrType::boolean,
               .default_value = "true",
               .doc = "Whether to divide by the length in `y`, or by 1 if that is 0."}},
    .outputs = {{.dtype = DType::float32,
                 .ranks = {2, 2},
                 .doc = "A column with the distance of each pair."}},
    .traits = {.integers_are_values = true},
    .sample =
        [](Sample& s) {
          s.indices("x", s.table_rows);
          s.indices("y", s.table_rows);
        },
    .workloads = {{sentences(), 1}, {equal_lengths(16, 1000), 1}},
    .page = {
        .examples =
            {{"Word error rates",
              "edit_distance(sequences([1, 2, 3], [4], dtype=int64), sequences([1, 3], [4], dtype=int64))"}},
        .edge_cases = {{"Empty sequences",
                        "edit_distance(sequences([], [1, 2], dtype=int32), sequences([7], [], dtype=int32), "
                        "normalized=false)"}},
        .refusals = {{"Another number of sequences",
                      "edit_distance(sequences([1], [2], dtype=int64), sequences([1], dtype=int64))"}},
        .paddle = {
            "edit_distance",
            "It also gives the number of pairs, and can ignore tokens. Use `sequence_erase` for that."}}};

}  // namespace raglan::decl
