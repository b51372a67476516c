#pragma once

#include "generators/ops/sequence/sequence_pool.op.h"

namespace raglan::decl {

inline const Op scatter_pool{
    .name = "scatter_pool",
    .summary = "Reduces the rows that have the same index to one row.",
    .rule =
        "The result is bitwise identical to that of `group_by`, `gather` and `sequence_pool`, on any number "
        "of threads. An index outside the groups is refused. The CPU gathers a few groups at a time. A GPU "
        "copies all of `x`, and the call waits for `index`.",
    .inputs = {{.name = "x",
                .dtypes = floats,
                .dtypes_when = pooled_dtypes,
                .ranks = {.min = 1},
                .doc = "The rows."},
               {.name = "index",
                .dtypes = id_types,
                .ranks = {1, 2},
                .doc = "A column with the group of each row, in any order."}},
    .attrs = {{.name = "groups", .type = AttrType::integer, .minimum = 0, .doc = "The number of groups."},
              {.name = "pool_type",
               .type = AttrType::choice,
               .choices = &pool_types,
               .doc = "How rows combine, as in `sequence_pool`."},
              {.name = "pad_value",
               .type = AttrType::element,
               .dtype_of = "x",
               .default_value = "0",
               .doc = "The result for a group with no rows."}},
    .outputs = {{.rank_of = "x", .doc = "One row for each group."}},
    .gradient = {.rule = "Each group's g goes to its rows as in `sequence_pool`.",
                 .needs = {{"x", Condition{"pool_type", {"max", "min"}}}}},
    .traits = {.reduces = true, .mixes_sequences = true, .waits_for_gpu = true},
    .sample =
        [](Sample& s) {
          s.indices("index", s.table_rows);
          s.set("groups", s.table_rows);
        },
    .workloads = with_each("pool_type", {"sum", "max"},
                           {{.batch = rows(200'000), .width = 32, .vocabulary = 20'000},
                            {.batch = rows(1'000'000), .width = 1, .vocabulary = 50'000}}),
    .page = {
        .examples = {{"The mean of each group",
                      "scatter_pool([1, 5, 3], int64([2, 0, 2]), 3, average, pad_value=-1)"}},
        .edge_cases = {{"Integers", "scatter_pool(int64([1, 5, 3]), int32([1, 0, 1]), 2, sum)"},
                       {"No rows", "scatter_pool([], int64([]), 2, max)"}},
        .refusals = {{"An index outside the groups", "scatter_pool([1, 2], int64([0, 2]), 2, sum)"}},
        .pytorch = {"Tensor.scatter_reduce",
                    "It reduces into a tensor that it is given. On a GPU, its sums vary from run to run."},
        .onnx = {"ScatterElements", "It reduces into a tensor that it is given."}}};

}  // namespace raglan::decl
