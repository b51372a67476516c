#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Choices pool_types{.type = "PoolType",
                                .values = {"sum", "average", "max", "min", "sqrt", "first", "last"},
                                .aliases = {{"mean", "average"}}};

inline const std::vector<ConditionalDTypes> pooled_dtypes{{{"pool_type", {"sum", "max", "min"}}, numbers},
                                                          {{"pool_type", {"first", "last"}}, any_dtype}};

inline Workloads pooling_workloads() {
  const Workloads batches =
      at_widths(sentences(256), {384}) + at_widths(sentences(512), {100, 64, 16}) +
      at_widths(sentences(), {64, 16, 7, 3, 1}) + at_widths(graph(), {64, 32, 16, 3, 1}) +
      at_widths(rows(1'000'000), {64, 1}) +
      Workloads{{graph().times(10), 1}, {sentences().times(10), 64}, {equal_lengths(2048, 32), 64}};
  return with_each("pool_type", {"average", "max"}, batches) +
         with_each("pool_type", {"last"}, {{sentences(), 64}});
}

inline const Op sequence_pool{
    .name = "sequence_pool",
    .summary = "Reduces each sequence to one row.",
    .formula = R"(`out`_{s} = \frac{1}{d} \cdot \sum_{r \in s} `x`_{r})",
    .rule =
        "Here r runs over the n rows of sequence s, and d is 1 for `sum`, n for `average` (or `mean`), and "
        "the square root of n for `sqrt`. `max` and `min` take the extreme, or NaN if there is one. `first` "
        "and `last` copy that row. Each column is reduced separately. A sum of integers wraps.",
    .inputs = {{.name = "x",
                .dtypes = floats,
                .dtypes_when = pooled_dtypes,
                .ranks = {.min = 1},
                .needs_lod = true,
                .doc = "All the sequences, end to end."}},
    .attrs =
        {{.name = "pool_type", .type = AttrType::choice, .choices = &pool_types, .doc = "How rows combine."},
         {.name = "pad_value",
          .type = AttrType::element,
          .dtype_of = "x",
          .default_value = "0",
          .doc = "The result for an empty sequence."}},
    .outputs = {{.rank_of = "x", .lod = {LodRule::outer_levels}, .doc = "One row for each sequence."},
                {.name = "max_index",
                 .dtype = DType::int32,
                 .rank_of = "x",
                 .holds = Holds::row_positions,
                 .optional = true,
                 .only_when = Condition{"pool_type", {"max"}},
                 .since = 2,
                 .doc = "For each element of `out`, the first row of `x` that holds the maximum or a NaN, "
                        "counted from the start of `x`; -1 for an empty sequence."}},
    .gradient = {.rule = "With `sum`, `average` and `sqrt`, each row gets its sequence's g, divided by d. "
                         "With `max` and `min`, all of g goes to the first row that holds the extreme. With "
                         "`first` and `last`, it goes to that row.",
                 .needs = {{"x", Condition{"pool_type", {"max", "min"}}}}},
    .traits = {.reduces = true},
    .workloads = pooling_workloads(),
    .page = {
        .picture = Picture::reduced,
        .examples =
            {{"The mean of each sequence",
              "sequence_pool(sequences([1, 2, 6], [], [5]), average, pad_value=-1)",
              "The empty sequence gets `pad_value`."},
             {"Two levels", "sequence_pool(float32([1, 2, 3, 4, 5, 6], lod=[[0, 2, 3], [0, 1, 3, 6]]), sum)",
              "The last level is pooled, and the outer one then counts the rows of `out`."},
             {"Where the maximum is",
              "sequence_pool(sequences([[3, 8], [9, 1], [9, 2]], [[7, 4], [2, 5]]), max, max_index=true)",
              "Each column has its own, and a tie goes to the earlier row."}},
        .edge_cases = {{"NaN", "sequence_pool(sequences([1, nan, 3], [4]), max)"},
                       {"`max_index` of an empty sequence",
                        "sequence_pool(sequences([], [5]), max, max_index=true)"},
                       {"No sequences", "sequence_pool(sequences(), sum)"},
                       {"Integers", "sequence_pool(sequences([1, 2], dtype=int64), sum)"}},
        .refusals = {{"`max_index` of a sum", "sequence_pool(sequences([1]), sum, max_index=true)"},
                     {"In place", "x = sequences([1], [2]); sequence_pool(x, sum, out=x)"}},
        .paddle = {"sequence_pool",
                   "It takes only `float32` and at most two levels, has no `min`, and refuses more sequences "
                   "than rows."},
        .pytorch = {"torch.segment_reduce",
                    "It has no `sqrt`, `first` or `last`. By default the mean of an empty segment is NaN, "
                    "and its maximum -inf. Unlike `pad_value`, its \"initial\" enters every segment."}}};

}  // namespace raglan::decl
