#pragma once

#include "generators/ops/sorting/order.h"

namespace raglan::decl {

inline const OutputLod best_rows{.rule = LodRule::rebuilt, .text = "with at most `k` rows in a sequence"};

inline const Op sequence_top_k{
    .name = "sequence_top_k",
    .summary = "Takes the largest values of each sequence, best first.",
    .rule =
        "The result is the first `k` rows of each sequence that `sequence_sort` gives, but a long sequence "
        "is not sorted whole. " +
        order_rule,
    .inputs = {sorted_column},
    .attrs = {{.name = "k",
               .type = AttrType::integer,
               .minimum = 0,
               .doc = "How many to take. A shorter sequence gives all that it has."},
              largest_first},
    .outputs = {{.rank_of = "x", .lod = best_rows, .doc = "The values."},
                {.name = "index",
                 .dtype = DType::int64,
                 .rank_of = "x",
                 .lod = best_rows,
                 .doc = "Where each value was in its sequence."}},
    .gradient = {.rule = "Each gradient goes back to the position in `index`. The other values get 0.",
                 .needs = {"index"}},
    .traits = {.sorts = true},
    .sample =
        [](Sample& s) {
          s.ragged("x", {});
          s.set("k", 4);
        },
    .workloads = sorting_workloads(),
    .page = {.picture = Picture::moved,
             .examples = {{"The best two", "sequence_top_k(sequences([3, 1, 2], [], [5]), 2)"}},
             .edge_cases = {{"Ties and NaN", "sequence_top_k(sequences([1, nan, 2, 1]), 3, largest=false)"},
                            {"None", "sequence_top_k(sequences([1]), 0)"}},
             .pytorch = {"torch.topk", "It works along a dense dimension, and may break a tie in any way."}}};

}  // namespace raglan::decl
