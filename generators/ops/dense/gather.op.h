#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op gather{
    .name = "gather",
    .summary = "Takes entries along one dimension.",
    .rule =
        "Entry i of `out` along `axis` is the entry of `x` that `index` holds at i. One that is negative or "
        "too large is refused.",
    .inputs = {{.name = "x", .ranks = {.min = 1}, .doc = "The tensor to take from."},
               {.name = "index",
                .dtypes = integers,
                .ranks = {1, 1},
                .doc = "The entries, in any order and perhaps repeated."}},
    .attrs = {{.name = "axis",
               .type = AttrType::integer,
               .default_value = "0",
               .doc = "The dimension. A negative one counts from the end."}},
    .outputs = {{.rank_of = "x",
                 .lod = {.rule = LodRule::other,
                         .text = "that of `index` along dimension 0, and otherwise that of `x`"},
                 .doc = "Has the size of `index` along `axis`."}},
    .page = {.picture = Picture::moved,
             .examples = {{"The neighbours of each node",
                           "gather([[1, 2], [3, 4], [5, 6]], sequences([1, 2], [0], [], dtype=int64))"},
                          {"Columns", "gather([[1, 2, 3], [4, 5, 6]], int32([2, 0]), axis=1)"}},
             .edge_cases = {{"NaN", "gather([1, nan], int64([1, 1]))"},
                            {"No entries", "gather([[1, 2]], int64([]))"}},
             .refusals = {{"A negative entry", "gather([1, 2], int64([0, -1]))"}},
             .paddle = {"gather", "It takes only rows."},
             .mxnet = {"take", "It clips an entry that is out of range."},
             .pytorch = {"torch.index_select"},
             .onnx = {"Gather", "A negative entry counts from the end."}}};

}  // namespace raglan::decl
