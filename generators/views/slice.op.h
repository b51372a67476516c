#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Op slice{
    .name = "slice",
    .summary = "Views a range along one dimension.",
    .rule =
        "Python's `start:end:step`. A negative bound counts from the end, and a bound past either end stops "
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
               .doc = "One past the last index; by default the size."},
              {.name = "step",
               .type = AttrType::integer,
               .minimum = 1,
               .default_value = "1",
               .doc = "The distance between indices."}},
    .outputs = {
        {.layout = Layout::strided, .doc = "A view of `x`. It keeps the LoD unless `axis` is dimension 0."}}};

}  // namespace raglan::decl
