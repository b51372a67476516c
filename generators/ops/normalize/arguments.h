// What the declarations of this family have in common.
#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Attr last_axis{.name = "axis",
                            .type = AttrType::integer,
                            .default_value = "-1",
                            .doc = "The dimension. A negative one counts from the end."};

inline const Input norm_scale{.name = "scale",
                              .optional = true,
                              .same_dtype_as = "x",
                              .ranks = {1, 1},
                              .doc = "A factor for each column. It is ones if it is left out."};

inline const Input norm_residual{
    .name = "residual",
    .optional = true,
    .same_dtype_as = "x",
    .doc =
        "A tensor to add to `x` first. It has the shape of `x`, and the same sequences if "
        "both have a LoD."};

inline const std::string within_sequences =
    " Along dimension 0 of a tensor with a LoD, it works within each sequence.";

inline Workloads row_workloads() {
  return {{rows(256), 384}, {rows(1024), 100}, {rows(16384), 5}, {rows(32), 30522}};
}

/// Adds the arguments, the workloads and the examples to `op`, which gives its own prose and peers.
inline Op softmax_op(Op op) {
  op.rule += within_sequences;
  op.inputs = {{.name = "x", .dtypes = floats, .doc = "The scores."}};
  op.attrs = {last_axis};
  op.outputs = {{.shape_of = "x", .lod = {LodRule::kept}, .doc = "The result for each element."}};

  op.workloads = row_workloads();
  const auto call = [&](const std::string& arguments) { return op.name + "(" + arguments + ")"; };
  op.page.picture = Picture::mapped;
  op.page.rounded = true;
  op.page.examples = {{"Along each row", call("sequences([[1, 2, 3], [5, 5, 5]], [[0, 0, 9]])")}};
  op.page.edge_cases = {{"Down the columns", call("[[1, 4], [3, 2]], axis=0")},
                        {"Within each sequence", call("sequences([1, 1], [5])")},
                        {"Large scores", call("[1000, 1001]")},
                        {"-inf", call("[[-inf, 0], [-inf, -inf]]")},
                        {"NaN and +inf", call("[[nan, 0], [inf, 0]]")},
                        {"Rank 0", call("7")},
                        {"Empty", call("[]")}};
  op.page.refusals = {{"No such dimension", call("[1, 2], axis=1")},
                      {"In place", "x = [1, 2]; " + call("x, out=x")}};
  return op;
}

}  // namespace raglan::decl
