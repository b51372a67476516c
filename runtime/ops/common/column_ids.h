#pragma once

#include "runtime/core/refuse.h"
#include "runtime/kernels/flat_reduce/check_range.h"

namespace raglan::ops {

/// Refuses an `index` that names a column outside `x`.
inline ErrorFlag check_columns(const Context& context, const char* op, const Tensor& index,
                               std::int64_t columns) {
  const auto describe = [](BadElement bad, std::int32_t count) {
    return format("index holds {} at position {}, but x has {} column{s}", bad.value, bad.position, count);
  };
  return check_range(context, index, RangeCheck::outside(op, columns, describe));
}

}  // namespace raglan::ops
