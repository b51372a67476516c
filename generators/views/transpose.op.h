#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Op transpose{
    .name = "transpose",
    .summary = "Views a tensor with its dimensions in another order.",
    .rule = "Dimension i of `out` is dimension `perm[i]` of `x`.",
    .form = Form::derived,
    .inputs = {{.name = "x", .layout = Layout::strided, .doc = "The tensor to view."}},
    .attrs = {{.name = "perm", .type = AttrType::integer_list, .doc = "Holds each of 0 to rank - 1 once."}},
    .outputs = {
        {.layout = Layout::strided, .doc = "A view of `x`. It keeps the LoD if dimension 0 stays first."}}};

}  // namespace raglan::decl
