#pragma once

#include "generators/ops/lod_edit/mask.h"
#include "generators/ops/rearrange/workloads.h"

namespace raglan::decl {

inline const Op split_lod_tensor{
    .name = "split_lod_tensor",
    .summary = "Sends each entry of a LoD level to one of two tensors.",
    .rule =
        "Each entry goes, with everything under it, to `out_true` or `out_false` as `mask` says. Both "
        "outputs keep the order of `x`.",
    .inputs = {{.name = "x", .ranks = {.min = 1}, .doc = "The batch."}, side_mask},
    .attrs = {masked_level},
    .outputs = {{.name = "out_true",
                 .rank_of = "x",
                 .lod = {.rule = LodRule::other, .text = "the levels of `x` from `level` inward"},
                 .doc = "The entries where `mask` is true."},
                {.name = "out_false",
                 .rank_of = "x",
                 .lod = {.rule = LodRule::other, .text = "the levels of `x` from `level` inward"},
                 .doc = "The entries where `mask` is false."}},
    .gradient = {.rule = "Each row gets the gradient of the row that it became."},
    .sample = [](Sample& s) { s.per_sequence("mask", {}); },
    .workloads = sequence_copy_workloads(),
    .page = {.picture = Picture::moved,
             .drawn_to = {"out_true", "out_false"},
             .examples = {{"Sequences", "split_lod_tensor(sequences([1, 2], [3], [4, 5]), bool([1, 0, 1]))"},
                          {"An inner level",
                           "split_lod_tensor(float32([1, 2, 3, 4], lod=[[0, 2, 3], [0, 1, 3, 4]]), bool([0, "
                           "1, 1]), level=1)",
                           "The outer level is lost. `merge_lod_tensor` takes it from `x` again."}},
             .edge_cases = {{"Rows, all to one side, and NaN", "split_lod_tensor([1, nan], bool([1, 1]))"},
                            {"No sequences", "split_lod_tensor(sequences(), bool([]))"}},
             .refusals = {{"A value too few", "split_lod_tensor(sequences([1], [2]), bool([1]))"},
                          {"No such level", "split_lod_tensor([1], bool([1]), level=1)"}},
             .paddle = {"control_flow.split_lod_tensor", "A side that gets nothing has no LoD."}}};

}  // namespace raglan::decl
