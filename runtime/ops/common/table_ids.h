// What the operators that look ids up in a table have in common.
#pragma once

#include "runtime/kernels/flat_reduce/check_range.h"
#include "runtime/ops/common/host.h"

namespace raglan::ops {

/// Returns the table row that `padding_idx` refers to, or -1 if it is not given.
inline std::int32_t padding_row(std::optional<std::int64_t> padding_idx, const Tensor& table) {
  const std::int64_t rows = table.shape()[0];
  if (!padding_idx) return -1;
  if (*padding_idx < -rows || *padding_idx >= rows) {
    refuse(StatusCode::out_of_range, "padding_idx is {}, expected {} to {}", *padding_idx, -rows, rows - 1);
  }
  return static_cast<std::int32_t>((*padding_idx + rows) % rows);
}

inline ErrorFlag check_ids(const Context& context, const char* op, const Tensor& ids, const Tensor& table) {
  const auto describe = [](BadElement bad, std::int32_t rows) {
    return format("ids holds {} at position {}, but table has {} row{s}", bad.value, bad.position, rows);
  };
  return check_range(context, ids, RangeCheck::outside(op, table.shape()[0], describe));
}

}  // namespace raglan::ops
