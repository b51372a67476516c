#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline Attr fill_value(const std::string& dtype_of) {
  return {.name = "value",
          .type = AttrType::element,
          .dtype_of = dtype_of,
          .doc =
              "The value of every element. For a float dtype it is rounded, and refused if rounding makes it "
              "infinite. An integer dtype must hold it exactly, and `bool` takes 0 or 1."};
}

/// The output of an operator with the attributes `shape` and `dtype`.
inline const Output new_tensor{
    .dtype_of = "dtype", .shape_of = "shape", .layout = Layout::strided, .doc = "The filled tensor."};

}  // namespace raglan::decl
