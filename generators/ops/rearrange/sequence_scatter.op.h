#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op sequence_scatter{
    .name = "sequence_scatter",
    .summary = "Adds each sequence's values into one row, at the columns that it names.",
    .rule =
        "`out` starts as `x`. Each row t of sequence s then adds that row of `updates` to row s, at the "
        "column that `index` holds there. Repeated columns add up, in `float64` for floats, and are rounded "
        "once. Integers wrap. On a GPU one thread does a sequence's additions.",
    .inputs =
        {{.name = "x", .dtypes = numbers, .ranks = {2, 2}, .doc = "One row for each sequence of `index`."},
         column_of_ids("index", "A column, in which each value is a column of `x`."),
         {.name = "updates",
          .same_dtype_as = "x",
          .ranks = {1, 2},
          .needs_lod = true,
          .doc = "A column with the LoD of `index`."}},
    .outputs = {{.shape_of = "x", .lod = {LodRule::kept}, .in_place_of = {"x"}, .doc = "The sums."}},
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
