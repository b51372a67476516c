#pragma once

#include "generators/ops/sorting/order.h"

namespace raglan::decl {

inline const OutputLod unless_along_rows{.rule = LodRule::kept_if, .text = "`axis` is not dimension 0"};

inline const Op top_k{
    .name = "top_k",
    .summary = "Takes the largest values along one dimension, best first.",
    .rule = order_rule,
    .inputs = {{.name = "x", .dtypes = numbers, .ranks = {.min = 1}, .doc = "The values."}},
    .attrs = {{.name = "k",
               .type = AttrType::integer,
               .minimum = 0,
               .doc = "How many to take. A smaller dimension gives all that it has."},
              {.name = "axis",
               .type = AttrType::integer,
               .default_value = "-1",
               .doc = "The dimension. A negative one counts from the end."},
              largest_first},
    .outputs = {{.rank_of = "x", .lod = unless_along_rows, .doc = "The values."},
                {.name = "index",
                 .dtype = DType::int64,
                 .rank_of = "x",
                 .lod = unless_along_rows,
                 .doc = "Where each value was along `axis`."}},
    .gradient = {.rule = "Each gradient goes back to the position in `index`. The other values get 0.",
                 .needs = {"index"}},
    .traits = {.sorts = true},
    .sample = [](Sample& s) { s.set("k", 4); },
    .workloads = with_each("k", {10}, {{rows(64), 50'000}, {rows(4096), 100}}),
    .page = {
        .examples = {{"The best two of each row", "top_k([[3, 1, 2], [4, 6, 5]], 2)"},
                     {"The smallest of each column", "top_k([[3, 1], [2, 6]], 1, axis=0, largest=false)"}},
        .edge_cases = {{"Ties and NaN", "top_k([1, nan, 1], 5)"}, {"Empty", "top_k([], 2)"}},
        .refusals = {{"The last axis, where it would cross sequences",
                      "top_k(sequences([3, 4], [6, 8]), 1)"}},
        .paddle = {"topk", "It takes only the largest, along the last dimension."},
        .mxnet = {"topk", "Unless told otherwise, it gives only the positions, as floats."},
        .pytorch = {"torch.topk", "It may break a tie in any way, and refuses a `k` above the size."},
        .onnx = {"TopK"}}};

}  // namespace raglan::decl
