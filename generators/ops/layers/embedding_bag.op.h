#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Choices bag_pool_types{
    .type = "BagPoolType", .values = {"sum", "average", "max"}, .aliases = {{"mean", "average"}}};

inline const Op embedding_bag{
    .name = "embedding_bag",
    .summary = "Looks up each sequence of ids, and pools its rows.",
    .formula = R"(`out`_{s} = \sum_{r \in s} `weights`_{r} \cdot `table`_{`ids`_{r}})",
    .rule =
        "The formula is that of `sum`. `average` (or `mean`) divides by the number of ids, and `max` takes "
        "the largest value, or NaN if there is one. The result is that of `lookup_table` followed by "
        "`sequence_pool`, without the intermediate tensor. An id outside the table is refused.",
    .inputs = {column_of_ids("ids", "A column of ids. Each sequence is a bag."),
               {.name = "table", .dtypes = floats, .ranks = {2, 2}, .doc = "One row for each id."},
               {.name = "weights",
                .optional = true,
                .same_dtype_as = "table",
                .ranks = {1, 2},
                .doc = "A column with a factor for each id. Only `sum` takes it."}},
    .attrs = {{.name = "pool_type",
               .type = AttrType::choice,
               .choices = &bag_pool_types,
               .default_value = "sum",
               .doc = "How rows combine."},
              {.name = "padding_idx",
               .type = AttrType::integer,
               .optional = true,
               .doc = "An id to skip. An average does not count it. A negative one counts from the end."},
              {.name = "pad_value",
               .type = AttrType::element,
               .dtype_of = "table",
               .default_value = "0",
               .doc = "The result for a bag that is empty, or all padding."}},
    .outputs = {{.dtype_of = "table",
                 .ranks = {2, 2},
                 .lod = {LodRule::outer_levels, {"ids"}},
                 .doc = "One row for each bag."}},
    .gradient =
        {.rule =
             "Each row of `table` gets the sum over the places where its id occurs. With `max`, "
             "a column's gradient goes to the first id of the bag that holds the maximum. "
             "An id equal to `padding_idx` adds nothing to the gradient of `table`, and its weight gets 0.",
         .needs = {"table", "weights"},
         .sparse = "table"},
    .traits = {.reduces = true},
    .sample =
        [](Sample& s) {
          s.indices("ids", s.table_rows);
          s.fixed("table", {s.table_rows, s.width});
          if (s.choice("pool_type") == "sum") s.ragged("weights", {});
        },
    .workloads = with_each("pool_type", {"sum", "max"},
                           {{.batch = sentences(), .width = 64, .vocabulary = 1'000'000},
                            {.batch = sentences(), .width = 1, .vocabulary = 30522},
                            {.batch = sentences(), .width = 16, .vocabulary = 30522},
                            {.batch = sentences(), .width = 100, .vocabulary = 30522},
                            {.batch = sentences(), .width = 384, .vocabulary = 30522},
                            {.batch = graph(), .width = 32, .vocabulary = 63596}}),
    .page = {
        .picture = Picture::reduced,
        .examples = {{"The mean of each bag",
                      "embedding_bag(sequences([2, 0], [], [1], dtype=int64), [[0, 1], [10, 11], [20, 21]], "
                      "pool_type=average)"},
                     {"A weighted sum",
                      "embedding_bag(sequences([2, 0], [1], dtype=int64), [[0, 1], [10, 11], [20, 21]], "
                      "weights=[1, 2, 0.5])"}},
        .edge_cases = {{"Padding",
                        "embedding_bag(sequences([0, 1], [0], dtype=int32), [[nan], [4]], pool_type=average, "
                        "padding_idx=0, pad_value=-1)"},
                       {"NaN", "embedding_bag(sequences([0, 1], dtype=int32), [[1], [nan]], pool_type=max)"},
                       {"No bags", "embedding_bag(sequences(dtype=int64), [[1, 2]])"}},
        .refusals = {{"An id outside the table", "embedding_bag(sequences([0, 2], dtype=int64), [[1], [2]])"},
                     {"A weighted maximum",
                      "embedding_bag(sequences([0], dtype=int64), [[1]], weights=[1], pool_type=max)"}},
        .paddle = {"contrib.fused_embedding_seq_pool", "It only sums."},
        .pytorch = {"torch.nn.functional.embedding_bag",
                    "It averages unless told otherwise, and its maximum sees only a leading NaN."}}};

}  // namespace raglan::decl
