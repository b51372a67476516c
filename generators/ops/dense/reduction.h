// What the declarations of reductions along a dimension have in common.
#pragma once

#include "generators/ops/dense/workloads.h"

namespace raglan::decl {

/// Adds the arguments, the workloads and the examples to `op`, which gives its own prose and peers.
inline Op reduction_op(Op op, Holds holds = Holds::values, const DTypes& dtypes = numbers) {
  const bool gives_values = holds == Holds::values;
  op.inputs = {{.name = "x", .dtypes = dtypes, .ranks = {.min = 1}, .doc = "The tensor to reduce."}};
  op.attrs = {{.name = "axis",
               .type = AttrType::integer,
               .doc = "The dimension. A negative one counts from the end."},
              {.name = "keep_dim",
               .type = AttrType::boolean,
               .default_value = "false",
               .doc = "Whether `out` keeps the reduced dimension, with a size of 1."}};
  op.outputs = {{.dtype = gives_values ? std::nullopt : std::optional(DType::int64),
                 .lod = {.rule = LodRule::kept_if, .text = "`axis` is not dimension 0"},
                 .holds = holds,
                 .doc = "One result for each slice along `axis`."}};
  op.traits.reduces = gives_values;
  op.workloads = along_middle_axis("x");

  const auto call = [&](const std::string& arguments) { return op.name + "(" + arguments + ")"; };
  op.page.picture = Picture::mapped;
  op.page.examples = {{"Each row of a batch", call("sequences([[1, 7, 7], [4, 2, 0]], [[0, 1, 5]]), -1")}};
  op.page.edge_cases = {{"Down the columns", call("[[1, 4], [3, 2]], 0, keep_dim=true")},
                        {"NaN", call("[1, nan, 3], 0")},
                        {"A dimension of size 0", call("[[], []], 1")}};
  op.page.refusals = {
      {"No such dimension", call("[1, 2], 1")},
      {"The last axis, where it would cross sequences", call("sequences([3, 4], [6, 8]), -1")}};
  return op;
}

}  // namespace raglan::decl
