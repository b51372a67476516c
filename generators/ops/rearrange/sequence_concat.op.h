#pragma once

#include "generators/interface/schema/op.h"
#include "generators/ops/rearrange/workloads.h"

namespace raglan::decl {

inline const Op sequence_concat{
    .name = "sequence_concat",
    .summary = "Joins the matching sequences of several batches.",
    .rule =
        "Sequence s of `out` is sequence s of each tensor in turn. To put whole batches one after another, "
        "use `concat`.",
    .inputs =
        {{.name = "xs",
          .kind = Kind::tensor_list,
          .ranks = {.min = 1},
          .needs_lod = true,
          .doc =
              "One or more batches, with the same dtype, row shape, outer levels and number of sequences."}},
    .outputs = {{.dtype_of = "xs",
                 .rank_of = "xs",
                 .lod = {LodRule::rebuilt, {"xs"}, "with the lengths added"},
                 .doc = "The joined sequences."}},
    .gradient = {.rule = "Each row gets the gradient of the row that it became."},
    .traits = {.skips_huge_test = true},
    .workloads = sequence_copy_workloads(),
    .page = {
        .picture = Picture::moved,
        .examples = {{"Two batches", "sequence_concat([sequences([1, 2], [3]), sequences([4], [5, 6])])"}},
        .edge_cases = {{"Empty sequences, and NaN",
                        "sequence_concat([sequences([], []), sequences([nan], [])])"},
                       {"No sequences", "sequence_concat([sequences(), sequences()])"}},
        .refusals = {{"A sequence too many", "sequence_concat([sequences([1]), sequences([2], [3])])"},
                     {"No tensors", "sequence_concat([])"}},
        .paddle = {"sequence_concat", "With more than one level it gives wrong data."}}};

}  // namespace raglan::decl
