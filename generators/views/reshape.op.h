#pragma once

#include "generators/declaration/op.h"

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
               .doc = "The new sizes. One may be -1, and is worked out."}},
    .outputs = {{.layout = Layout::strided, .doc = "Keeps the LoD of `x` if it has as many rows."}}};

}  // namespace raglan::decl
