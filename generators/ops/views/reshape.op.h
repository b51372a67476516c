#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op reshape{
    .name = "reshape",
    .summary = "Views the same elements under another shape.",
    .rule =
        "The elements keep their row-major order. They are copied only if no strides can express the new "
        "shape.",
    .form = Form::derived,
    .inputs = {{.name = "x", .layout = Layout::strided, .doc = "The tensor to view."}},
    .attrs = {{.name = "shape",
               .type = AttrType::integer_list,
               .doc = "The new sizes. One size may be -1, and is then inferred."}},
    .outputs = {{.lod = {.rule = LodRule::kept_if, .text = "it has as many rows"},
                 .layout = Layout::strided,
                 .doc = "A view of `x`, or else a copy, with the sizes in `shape`."}},
    .gradient = {.rule = "`x` gets g, in its own shape."},
    .traits = {.skips_huge_test = true},
    .sample =
        [](Sample& s) {
          // The default `x` has the requested rank.
          const std::int64_t elements = (s.rank > 0 ? s.rows : 1) * (s.rank > 1 ? s.width : 1);
          s.set("shape", Integers{1, elements});
        },
    .page = {.picture = Picture::moved,
             .examples = {{"Two rows to three", "reshape([[1, 2, 3], [4, 5, 6]], [-1, 2])"}},
             .edge_cases = {{"As many rows, and NaN", "reshape(sequences([1, nan], [3]), [3, 1])"},
                            {"Another number of rows", "reshape(sequences([1, 2], [3]), [1, 3])"},
                            {"Empty", "reshape([], [0, 4])"}},
             .refusals = {{"Another number of elements", "reshape([1, 2, 3], [2, 2])"},
                          {"-1 beside 0", "reshape([], [0, -1])"}},
             .paddle = {"reshape", "A size of 0 copies that of `x`."},
             .mxnet = {"reshape", "The sizes 0, -2, -3 and -4 have special meanings."},
             .pytorch = {"torch.reshape"},
             .onnx = {"Reshape", "By default a size of 0 copies that of `x`."}}};

}  // namespace raglan::decl
