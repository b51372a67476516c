#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op slice{
    .name = "slice",
    .summary = "Views a range along one dimension.",
    .rule =
        "This is Python's `start:end:step`. A negative bound counts from the end, and a bound past either "
        "end stops "
        "there.",
    .form = Form::derived,
    .inputs = {{.name = "x", .ranks = {.min = 1}, .layout = Layout::strided, .doc = "The tensor to view."}},
    .attrs = {{.name = "axis",
               .type = AttrType::integer,
               .doc = "The dimension. A negative one counts from the end."},
              {.name = "start", .type = AttrType::integer, .default_value = "0", .doc = "The first index."},
              {.name = "end",
               .type = AttrType::integer,
               .optional = true,
               .doc = "One past the last index. Without it the range runs to the end."},
              {.name = "step",
               .type = AttrType::integer,
               .minimum = 1,
               .default_value = "1",
               .doc = "The distance between indices."}},
    .outputs = {{.rank_of = "x",
                 .lod = {.rule = LodRule::kept_if, .text = "`axis` is not dimension 0"},
                 .layout = Layout::strided,
                 .doc = "A view of `x`."}},
    .gradient = {.rule = "The elements in the range get g, and the others get 0."},
    .sample = [](Sample& s) { s.set("step", 2); },
    .page = {
        .picture = Picture::moved,
        .examples = {{"Every other row", "slice([[1, 2], [3, 4], [5, 6], [7, 8]], axis=0, start=1, step=2)"},
                     {"Columns of a ragged batch",
                      "slice(sequences([[1, 2, 3], [4, 5, 6]], [[7, 8, 9]]), axis=-1, end=2)"}},
        .edge_cases = {{"Bounds past the ends, and NaN", "slice([1, nan], axis=0, start=-9, end=9)"},
                       {"An empty range", "slice([1, 2, 3], axis=0, start=2, end=1)"}},
        .refusals = {{"No such dimension", "slice([1, 2], axis=1)"},
                     {"The last axis, where it would cross sequences",
                      "slice(sequences([3, 4], [6, 8]), axis=-1, end=1)"}},
        .paddle = {"strided_slice", "It takes several axes, and negative steps."},
        .mxnet = {"slice", "It takes several axes, and negative steps."},
        .pytorch = {"Tensor.__getitem__"},
        .onnx = {"Slice", "It takes several axes, and negative steps."}}};

}  // namespace raglan::decl
