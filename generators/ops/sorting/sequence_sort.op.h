#pragma once

#include "generators/ops/sorting/order.h"

namespace raglan::decl {

inline const Op sequence_sort{
    .name = "sequence_sort",
    .summary = "Sorts each sequence.",
    .rule = order_rule + " To put other columns in the same order, give `index` to `sequence_gather`.",
    .inputs = {sorted_column},
    .attrs = {{.name = "descending",
               .type = AttrType::boolean,
               .default_value = "false",
               .doc = "Whether the largest value comes first."}},
    .outputs = {{.shape_of = "x", .lod = {LodRule::kept}, .doc = "The sorted values."},
                {.name = "index",
                 .dtype = DType::int64,
                 .shape_of = "x",
                 .lod = {LodRule::kept},
                 .doc = "Where each value was in its sequence."}},
    .gradient = {.rule = "Each gradient goes back to the position in `index`.", .needs = {"index"}},
    .traits = {.sorts = true},
    .sample = [](Sample& s) { s.ragged("x", {}); },
    .workloads = sorting_workloads(),
    .page = {.picture = Picture::moved,
             .examples = {{"Smallest first", "sequence_sort(sequences([3, 1, 2], [], [5, 4]))"}},
             .edge_cases = {{"Ties and NaN", "sequence_sort(sequences([1, nan, 2, 1]), descending=true)"},
                            {"No sequences", "sequence_sort(sequences())"}},
             .refusals = {{"Rows of several elements", "sequence_sort(sequences([[1, 2]]))"}},
             .paddle = {"argsort", "It sorts along a dense dimension."},
             .mxnet = {"sort", "It sorts along a dense dimension."},
             .pytorch = {"torch.sort", "It sorts along a dense dimension, and is stable only on request."}}};

}  // namespace raglan::decl
