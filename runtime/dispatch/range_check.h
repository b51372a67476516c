// A check of the values in a tensor, such as of ids or divisors, and how a GPU reports that it failed.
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

/// The integers `first..last`. If `last` is below `first`, the range runs up past the highest integer and on
/// from the lowest: `n..-1` is everything outside `0..n-1`.
struct RangeCheck {
  const char* op;  ///< Static.
  std::int64_t first, last;
  StatusCode code;
  std::string (*describe)(BadElement found, std::int32_t detail);
  std::int32_t detail = 0;

  /// Whatever is not the number of one of `count` things. That count is the detail.
  static RangeCheck outside(const char* op, std::int64_t count, decltype(describe) describe) {
    return {op, count, -1, StatusCode::out_of_range, describe, static_cast<std::int32_t>(count)};
  }
};

/// A flag on a GPU, which stops the kernels that are given it. On the CPU it is null.
using ErrorFlag = std::shared_ptr<const void>;

}  // namespace raglan
