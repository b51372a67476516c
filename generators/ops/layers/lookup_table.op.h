#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op lookup_table{
    .name = "lookup_table",
    .summary = "Replaces each id with that row of a table.",
    .formula = "`out`_{i} = `table`_{`ids`_{i}}",
    .rule = "An id equal to `padding_idx` gives zeros. An id outside the table is refused.",
    .inputs = {{.name = "ids",
                .dtypes = id_types,
                .doc = "The ids. A last dimension of size 1 is dropped, unless it is the only dimension."},
               {.name = "table", .ranks = {.min = 2, .max = 2}, .doc = "One row for each id."}},
    .attrs = {{.name = "padding_idx",
               .type = AttrType::integer,
               .optional = true,
               .doc = "The id that gives zeros. A negative one counts from the end, so -1 is the last row."}},
    .outputs = {{.dtype_of = "table",
                 .ranks = {.min = 1},
                 .lod = {LodRule::kept, {"ids"}},
                 .doc = "The rows. It has the remaining dimensions of `ids`, and then the width of `table`. "
                        "The call is refused if that makes too many dimensions."}},
    .gradient = {.rule = "Each row of `table` gets the sum of the gradients of its copies. An id equal to "
                         "`padding_idx` adds nothing.",
                 .sparse = "table"},
    .sample =
        [](Sample& s) {
          s.indices("ids", s.table_rows);
          s.fixed("table", {s.table_rows, s.width});
        },
    .workloads = {{.batch = rows(16384), .width = 1, .vocabulary = 30522},
                  {.batch = rows(16384), .width = 16, .vocabulary = 30522},
                  {.batch = rows(16384), .width = 64, .vocabulary = 30522},
                  {.batch = rows(16384), .width = 384, .vocabulary = 30522}},
    .page = {
        .picture = Picture::mapped,
        .examples = {{"Words to vectors",
                      "lookup_table(sequences([2, 0, 2], [1], dtype=int64), [[0, 1], [10, 11], [20, 21]])"},
                     {"Padding", "lookup_table(int64([2, 0]), [[0, 1], [10, 11], [20, 21]], padding_idx=-1)",
                      "-1 names the last row. For no padding, leave `padding_idx` out."}},
        .edge_cases = {{"A column of ids", "lookup_table(int32([[1], [0]]), [[1, 2], [3, 4]])"},
                       {"NaN", "lookup_table(int32([0]), [[nan, 1]])"},
                       {"No ids", "lookup_table(int32([]), [[1, 2]])"}},
        .refusals = {{"An id outside the table", "lookup_table(int32([0, 2]), [[1], [2]])"}},
        .paddle = {"embedding", "The function of that name outside \"layers\" keeps a last dimension of 1."},
        .mxnet = {"Embedding",
                  "It has no `padding_idx`, clips an id that is outside the table, and keeps a last "
                  "dimension of 1."},
        .pytorch = {"torch.nn.functional.embedding",
                    "`padding_idx` only stops the gradient: that row is copied like any other. It keeps a "
                    "last dimension of 1."},
        .onnx = {"Gather", "A negative id counts from the end. It keeps a last dimension of 1."}}};

}  // namespace raglan::decl
