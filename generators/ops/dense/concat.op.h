#pragma once

#include "generators/interface/schema/op.h"
#include "generators/ops/dense/workloads.h"

namespace raglan::decl {

inline const Op concat{
    .name = "concat",
    .summary = "Joins tensors along one dimension.",
    .rule =
        "Along dimension 0 it joins batches, so their sequences follow one another. Either no tensor has a "
        "LoD, or all have the same number of levels. Along any other dimension, the tensors that have a LoD "
        "must have the same one.",
    .inputs =
        {{.name = "xs",
          .kind = Kind::tensor_list,
          .ranks = {.min = 1},
          .layout = Layout::strided,
          .doc =
              "One or more tensors, with the same dtype and the same size in every dimension but `axis`."}},
    .attrs = {{.name = "axis",
               .type = AttrType::integer,
               .default_value = "0",
               .doc = "The dimension. A negative one counts from the end."}},
    .outputs = {{.dtype_of = "xs",
                 .rank_of = "xs",
                 .lod = {.rule = LodRule::other,
                         .of = {"xs"},
                         .text = "the joined one along dimension 0, and otherwise the shared one"},
                 .layout = Layout::strided,
                 .doc = "The tensors, side by side."}},
    .gradient = {.rule = "Each tensor gets its own part of g."},
    .traits = {.mixes_sequences = true},
    .workloads = along_middle_axis("xs"),
    .page = {.picture = Picture::moved,
             .examples = {{"Batches", "concat([sequences([1, 2], [3]), sequences([4, 5])])"},
                          {"Features",
                           "concat([sequences([[1], [2]], [[3]]), [[4, 5], [6, 7], [8, 9]]], axis=1)"}},
             .edge_cases = {{"An empty tensor, and NaN", "concat([[], [nan]])"}},
             .refusals = {{"Sizes that differ", "concat([[[1, 2]], [[3]]])"},
                          {"A LoD on one side", "concat([sequences([1]), [2]])"},
                          {"The last axis, where it would cross sequences",
                           "concat([sequences([1], [2]), sequences([3], [4])], axis=-1)"},
                          {"No tensors", "concat([])"}},
             .paddle = {"concat"},
             .mxnet = {"concat", "It joins along dimension 1 unless told otherwise."},
             .pytorch = {"torch.cat", "It promotes dtypes."},
             .onnx = {"Concat"}}};

}  // namespace raglan::decl
