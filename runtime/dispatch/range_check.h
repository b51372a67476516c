// A range check of the values in a tensor, such as ids or divisors, and how a GPU reports that it failed.
#pragma once

#include <raglan/status.h>

#include <cstdint>
#include <memory>
#include <string>

namespace raglan {

struct BadElement {
  std::int64_t position;  ///< In row-major order.
  std::int64_t value;
};

/// A check that fails if any value is in `first..last`. If `last` is below `first`, the range wraps around
/// from the highest integer to the lowest: `n..-1` is everything outside `0..n-1`.
struct RangeCheck {
  const char* op;  ///< The operator's name, a static string.
  std::int64_t first, last;
  StatusCode code;
  std::string (*describe)(BadElement found, std::int32_t detail);
  std::int32_t detail = 0;

  /// A check that fails for any index outside `0..count-1`. `count` is passed to `describe` as the detail.
  static RangeCheck outside(const char* op, std::int64_t count, decltype(describe) describe) {
    return {op, count, -1, StatusCode::out_of_range, describe, static_cast<std::int32_t>(count)};
  }
};

/// A flag in GPU memory that a failed range check sets. Kernels that are given a set flag do nothing. On the
/// CPU it is null.
using ErrorFlag = std::shared_ptr<const void>;

}  // namespace raglan
