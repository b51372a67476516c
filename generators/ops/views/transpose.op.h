#pragma once

#include <numeric>

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op transpose{
    .name = "transpose",
    .summary = "Views a tensor with its dimensions in another order.",
    .rule = "Dimension i of `out` is the dimension of `x` that entry i of `perm` names.",
    .form = Form::derived,
    .inputs = {{.name = "x", .layout = Layout::strided, .doc = "The tensor to view."}},
    .attrs = {{.name = "perm",
               .type = AttrType::integer_list,
               .doc = "The new order. It names each dimension of `x` once, counted from 0."}},
    .outputs = {{.rank_of = "x",
                 .lod = {.rule = LodRule::kept_if, .text = "dimension 0 stays first"},
                 .layout = Layout::strided,
                 .doc = "A view of `x`."}},
    .gradient = {.rule = "`x` gets g, with the dimensions put back in order."},
    .traits = {.mixes_sequences = true},
    .sample =
        [](Sample& s) {
          Integers reversed(s.rank);
          std::iota(reversed.rbegin(), reversed.rend(), 0);
          s.set("perm", reversed);
        },
    .page = {.picture = Picture::moved,
             .examples = {{"A matrix", "transpose([[1, 2, 3], [4, 5, 6]], [1, 0])"}},
             .edge_cases = {{"Dimension 0 stays, and NaN", "transpose(sequences([[[1, nan]]]), [0, 2, 1])"},
                            {"Rank 0", "transpose(5, [])"},
                            {"Empty", "transpose(float32([], shape=[0, 3]), [1, 0])"}},
             .refusals = {{"A dimension twice", "transpose([[1, 2]], [0, 0])"}},
             .paddle = {"transpose", "It copies."},
             .mxnet = {"transpose", "It copies, and by default reverses the dimensions."},
             .pytorch = {"torch.permute", "It takes negative dimensions too."},
             .onnx = {"Transpose", "By default it reverses the dimensions."}}};

}  // namespace raglan::decl
