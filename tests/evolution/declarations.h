// The operators of an imagined later release. Two are Raglan's own with more options, and two are new kinds.
#pragma once

#include "generators/ops/elementwise/clip.op.h"
#include "generators/ops/elementwise/scale.op.h"

namespace raglan::decl::later {

inline constexpr int api_version = 1000;

/// `clip` has no options today.
inline const Op clip = [] {
  Op op = decl::clip;
  op.attrs.push_back({.name = "nan_to_min",
                      .type = AttrType::boolean,
                      .default_value = "false",
                      .since = api_version,
                      .doc = "Whether a NaN becomes `min`."});
  return op;
}();

/// `scale` has three attributes in its options today. The new input must come after them.
inline const Op scale = [] {
  Op op = decl::scale;
  op.inputs.push_back({.name = "residual",
                       .optional = true,
                       .same_dtype_as = "x",
                       .since = api_version,
                       .doc = "Added last."});
  for (const char* name : {"product", "negated"}) {
    op.outputs.push_back({.name = name,
                          .shape_of = "x",
                          .lod = {LodRule::kept},
                          .optional = true,
                          .since = api_version,
                          .doc = "A by-product."});
  }
  return op;
}();

/// An elementwise kernel with three inputs and two outputs, not all of one dtype.
inline const Op choose{
    .name = "choose",
    .summary = "Takes each element from one of two tensors.",
    .rule = "`out` is `x` where `mask` is true, and otherwise `y`.",
    .inputs =
        {{.name = "x", .dtypes = {DType::float32}, .layout = Layout::strided, .doc = "It gives the shape."},
         {.name = "y", .dtypes = {DType::float32}, .layout = Layout::strided, .doc = "It is broadcast."},
         {.name = "mask", .dtypes = {DType::boolean}, .layout = Layout::strided, .doc = "It is broadcast."}},
    .outputs = {{.shape_of = "x", .layout = Layout::strided, .doc = "The chosen elements."},
                {.name = "is_positive",
                 .dtype = DType::int32,
                 .shape_of = "x",
                 .layout = Layout::strided,
                 .doc = "1 or 0."}}};

/// Two outputs whose size depends on the elements.
inline const Op count_runs{
    .name = "count_runs",
    .summary = "Finds the runs of equal elements.",
    .rule = "`out` has each run's value, and `counts` its length.",
    .form = Form::data_dependent,
    .inputs = {{.name = "x", .dtypes = {DType::int32}, .ranks = {1, 1}, .doc = "The elements."}},
    .outputs = {{.doc = "The values."}, {.name = "counts", .doc = "The lengths."}}};

}  // namespace raglan::decl::later
