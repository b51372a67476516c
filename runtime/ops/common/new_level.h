// What `lod_reset` and `lod_append` have in common.
#pragma once

#include "runtime/core/checks.h"
#include "runtime/core/columns.h"
#include "runtime/core/memory.h"

namespace raglan::ops {

/// Returns the offsets in the tensor `y` if it is given, and otherwise `list`, which is the attribute called
/// `name`.
inline std::vector<std::int64_t> given_offsets(const std::optional<Tensor>& y, const char* name,
                                               const std::vector<std::int64_t>& list) {
  if (!y) {
    if (list.empty()) refuse(StatusCode::invalid_argument, "there are no offsets, expected y or {}", name);
    return list;
  }
  if (is_float(y->dtype()) || size_of(y->dtype()) == 1) {
    refuse(StatusCode::invalid_dtype,
           "y has dtype {} and no LoD, expected offsets with an integer dtype of at least 16 bits",
           y->dtype());
  }
  check_on_host("y", *y);
  check_column("y", *y);
  check_table_fits("the offsets in y", static_cast<double>(y->shape()[0]), 2 * sizeof(std::int64_t));
  const HostIntegers offsets(*y);
  return {offsets.data(), offsets.data() + y->shape()[0]};
}

/// Returns the spec of `x` with the LoD from `make_lod()`. A refusal is attributed to the argument `name`.
TensorSpec spec_with_lod(const Tensor& x, const char* name, const auto& make_lod) {
  return guarded(name, [&] { return without_subject(x.with_lod(make_lod())).spec(); }).value();
}

}  // namespace raglan::ops
