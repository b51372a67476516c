#pragma once

#include "generators/fill/value.h"

namespace raglan::decl {

inline const Op fill_constant{
    .name = "fill_constant",
    .summary = "Makes a tensor with one value in every element.",
    .rule = "Every element is `value`.",
    .attrs = {{.name = "shape", .type = AttrType::integer_list, .doc = "The sizes. An empty list is rank 0."},
              {.name = "dtype", .type = AttrType::dtype, .doc = "The dtype of the result."},
              fill_value("dtype")},
    .outputs = {{.layout = Layout::strided, .doc = "Has no LoD."}}};

}  // namespace raglan::decl
