#pragma once

#include "generators/fill/value.h"

namespace raglan::decl {

inline const Op full{
    .name = "full",
    .summary = "Makes a tensor with one value in every element, `float32` by default.",
    .rule = "`fill_constant`, under MXNet's name.",
    .attrs = {{.name = "shape", .type = AttrType::integer_list, .doc = "The sizes. An empty list is rank 0."},
              fill_value("dtype"),
              {.name = "dtype",
               .type = AttrType::dtype,
               .default_value = "float32",
               .doc = "The dtype of the result."}},
    .outputs = {{.layout = Layout::strided, .doc = "Has no LoD."}}};

}  // namespace raglan::decl
