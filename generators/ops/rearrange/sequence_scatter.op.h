#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op sequence_scatter{
    .name = "sequence_scatter",
    .summary = "Adds each sequence's values into one row, at the columns that it names.",
    .rule =
        "`out` starts as `x`. For each row t of sequence s, element t of `updates` is then added to row s, "
        "in the column that element t of `index` names. Updates to the same column are summed, in `float64` "
        "for floats, and rounded once. Integers wrap. On a GPU one thread does a sequence's additions.",
    .inputs =
        {{.name = "x", .dtypes = numbers, .ranks = {2, 2}, .doc = "One row for each sequence of `index`."},
         column_of_ids("index", "A column of indices. Each names a column of `x`."),
         {.name = "updates",
          .same_dtype_as = "x",
          .ranks = {1, 2},
          .needs_lod = true,
          .doc = "The values to add, as a column with the LoD of `index`."}},
    .outputs = {{.shape_of = "x", .lod = {LodRule::kept}, .in_place_of = {"x"}, .doc = "The sums."}},
    .gradient = {.rule = "`x` gets g. Each update gets the element of g that it was added to."},
    .traits = {.reduces = true},
    .sample =
        [](Sample& s) {
          s.per_sequence("x", {s.table_rows});
          s.indices("index", s.table_rows);
          s.ragged("updates", {});
        },
    .workloads = {{.batch = sentences(), .width = 1, .vocabulary = 16},
                  {.batch = sentences(), .width = 1, .vocabulary = 1000}},
    .page = {
        .picture = Picture::mapped,
        .examples = {{"Counting words",
                      "sequence_scatter([[0, 0, 0], [0, 0, 0]], sequences([2, 0, 2], [1], dtype=int64), "
                      "sequences([1, 1, 1], [1]))"}},
        .edge_cases =
            {{"An empty sequence, and NaN",
              "sequence_scatter([[1, 2], [3, 4]], sequences([], [0], dtype=int32), sequences([], [nan]))"},
             {"No sequences",
              "sequence_scatter(float32([], shape=[0, 2]), sequences(dtype=int64), sequences())"},
             {"In place",
              "x = [[1, 2]]; sequence_scatter(x, sequences([1], dtype=int64), sequences([5]), out=x)"}},
        .refusals = {{"No such column",
                      "sequence_scatter([[1, 2]], sequences([0, 2], dtype=int64), sequences([1, 1]))"},
                     {"Another LoD",
                      "sequence_scatter([[1], [2]], sequences([0], [], dtype=int64), sequences([], [1]))"}},
        .paddle = {"sequence_scatter", "It takes one level."},
        .pytorch = {"torch.scatter_add", "Every row takes the same number of values."},
        .onnx = {"ScatterElements", "Every row takes the same number of values."}}};

}  // namespace raglan::decl
