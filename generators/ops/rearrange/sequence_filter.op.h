#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op sequence_filter{
    .name = "sequence_filter",
    .summary = "Keeps the rows where a mask is true.",
    .rule =
        "The rows keep their order, and a sequence may end up empty. If `mask` has a LoD, its sequences must "
        "be those of `x`. The size of `out` depends on the mask, so on a GPU the call waits for it.",
    .form = Form::data_dependent,
    .inputs = {batch_of(any_dtype),
               {.name = "mask",
                .dtypes = {DType::boolean},
                .ranks = {1, 2},
                .doc = "A column with a value for each row of `x`."}},
    .outputs = {{.rank_of = "x",
                 .lod = {.rule = LodRule::rebuilt, .text = "counting the rows that are kept"},
                 .doc = "The rows that are kept."}},
    .gradient = {.rule = "A row that is kept gets its gradient, and the others get 0."},
    .sample = [](Sample& s) { s.ragged("mask", {}); },
    .workloads = at_widths(sentences(), {1, 64}) + at_widths(graph(), {1}),
    .page = {.picture = Picture::moved,
             .examples =
                 {{"Two sequences",
                   "sequence_filter(sequences([1, 2, 3], [4, 5]), bool([true, false, true, false, true]))"}},
             .edge_cases = {{"Nothing is kept", "sequence_filter(sequences([1], [2]), bool([false, false]))"},
                            {"No sequences", "sequence_filter(sequences(), bool([]))"}},
             .refusals = {{"A mask of other sequences",
                           "sequence_filter(sequences([1], [2]), bool([true, true], lod=[[0, 2]]))"}},
             .mxnet = {"contrib.boolean_mask", "It has no sequences."},
             .pytorch = {"torch.masked_select", "It gives a flat tensor."},
             .onnx = {"Compress", "It has no sequences."}}};

}  // namespace raglan::decl
