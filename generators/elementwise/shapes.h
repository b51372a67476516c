// What the declarations of elementwise operators have in common.
#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline Input elementwise_input(const DTypes& dtypes, const Ranks& ranks = {}) {
  return {.name = "x", .dtypes = dtypes, .ranks = ranks, .layout = Layout::strided, .doc = "The operand."};
}

inline const Output like_x_in_place{
    .layout = Layout::strided, .in_place_of = {"x"}, .doc = "Has the dtype, shape and LoD of `x`."};

inline Op unary_op(const std::string& name, const DTypes& dtypes, const std::string& summary,
                   const std::string& rule) {
  return {.name = name,
          .summary = summary,
          .rule = rule,
          .inputs = {elementwise_input(dtypes)},
          .outputs = {like_x_in_place}};
}

inline Op binary_op(const std::string& name, const std::string& summary, const std::string& rule) {
  return {
      .name = name,
      .summary = summary,
      .rule = rule + " In each dimension the sizes must be equal, or one of them 1, which stretches.",
      .inputs = {{.name = "x", .dtypes = numbers, .layout = Layout::strided, .doc = "The left operand."},
                 {.name = "y", .same_dtype_as = "x", .layout = Layout::strided, .doc = "The right operand."}},
      .attrs = {{.name = "axis",
                 .type = AttrType::integer,
                 .minimum = -1,
                 .default_value = "-1",
                 .doc =
                     "The dimension at which the operand of lower rank (`y` if the ranks are equal) starts; "
                     "its trailing 1s may hang over the end. -1 aligns the shapes at their ends."}},
      .outputs = {{.layout = Layout::strided,
                   .in_place_of = {"x", "y"},
                   .doc = "Has the broadcast shape. It takes the LoD of `x`, or of `y` if only `y` has one, "
                          "when that operand has as many rows."}}};
}

}  // namespace raglan::decl
