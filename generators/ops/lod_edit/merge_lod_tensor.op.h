#pragma once

#include "generators/ops/lod_edit/mask.h"
#include "generators/ops/rearrange/workloads.h"

namespace raglan::decl {

inline const Op merge_lod_tensor{
    .name = "merge_lod_tensor",
    .summary = "Interleaves the items of two tensors, as a mask says.",
    .rule =
        "This is the inverse of `split_lod_tensor`. For each value of `mask` it takes the next item of "
        "`in_true` or `in_false`. Those two may have been changed since the split, so long as each keeps its "
        "number of items.",
    .inputs = {{.name = "x",
                .ranks = {.min = 1},
                .layout = Layout::strided,
                .place = Place::anywhere,
                .doc = "The batch that was split. Its elements are not read."},
               side_mask,
               {.name = "in_true", .ranks = {.min = 1}, .doc = "The items for the true values of `mask`."},
               {.name = "in_false",
                .same_dtype_as = "in_true",
                .ranks = {.min = 1},
                .doc = "The items for the false values. It has the row shape and LoD depth of `in_true`."}},
    .attrs = {masked_level},
    .outputs = {{.dtype_of = "in_true",
                 .rank_of = "in_true",
                 .lod = {.rule = LodRule::other,
                         .text = "the levels of `x` outside `level`, then those of the sides"},
                 .doc = "The items in the order of `mask`."}},
    .gradient = {.rule = "Each row of `in_true` and `in_false` gets the gradient of the row that it became. "
                         "`x` gets zeros."},
    .traits = {.skips_huge_test = true},
    .sample =
        [](Sample& s) {
          s.per_sequence("mask", {});
          s.output_of("in_true", "split_lod_tensor", "out_true");
          s.output_of("in_false", "split_lod_tensor", "out_false");
        },
    .workloads = sequence_copy_workloads(),
    .page = {
        .picture = Picture::moved,
        .drawn_from = {"in_true", "in_false"},
        .examples = {{"Sequences",
                      "merge_lod_tensor(sequences([0, 0], [0], [0, 0]), bool([1, 0, 1]), sequences([1, 2], "
                      "[4, 5]), sequences([3]))"},
                     {"Pooled sides, under an outer level",
                      "merge_lod_tensor(float32([0, 0, 0, 0], lod=[[0, 2, 3], [0, 1, 3, 4]]), bool([0, 1, "
                      "1]), [2, 3], [1], level=1)"}},
        .edge_cases = {{"An empty side, and NaN", "merge_lod_tensor([0, 0], bool([1, 1]), [1, nan], [])"},
                       {"No sequences", "merge_lod_tensor(sequences(), bool([]), sequences(), sequences())"}},
        .refusals = {{"An item too many", "merge_lod_tensor([0, 0], bool([1, 0]), [1, 2], [3])"}},
        .paddle = {"control_flow.merge_lod_tensor", "It loses the rest of a side after an empty sequence."}}};

}  // namespace raglan::decl
