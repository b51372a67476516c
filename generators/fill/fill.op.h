#pragma once

#include "generators/fill/value.h"

namespace raglan::decl {

inline const Op fill{
    .name = "fill",
    .summary = "Makes a tensor like another, with one value in every element.",
    .rule = "Every element is `value`.",
    .inputs = {{.name = "x", .layout = Layout::strided, .doc = "The model. Its elements are not read."}},
    .attrs = {fill_value("x")},
    .outputs = {
        {.layout = Layout::strided, .in_place_of = {"x"}, .doc = "Has the dtype, shape and LoD of `x`."}}};

}  // namespace raglan::decl
