// Checks that must read a tensor, such as of ids and divisors.
#pragma once

#include <raglan/tensor.h>

#include <cstdint>
#include <memory>
#include <string>

namespace raglan {

struct Found {
  std::int64_t position;  ///< In row-major order.
  std::int64_t value;
};

/// The integers `first..last`. If `last` is below `first`, the range runs up past the highest integer and on
/// from the lowest: `n..-1` is everything outside `0..n-1`.
struct Forbidden {
  const char* op;  ///< Static.
  std::int64_t first, last;
  StatusCode code;
  std::string (*describe)(Found found, std::int32_t detail);
  std::int32_t detail = 0;

  /// Whatever is not the number of one of `count` things. That count is the detail.
  static Forbidden outside(const char* op, std::int64_t count, decltype(describe) describe) {
    return {op, count, -1, StatusCode::out_of_range, describe, static_cast<std::int32_t>(count)};
  }
};

/// A flag on a GPU, which stops the kernels that are given it. On the CPU it is null.
using Gate = std::shared_ptr<const void>;

/// Refuses the first forbidden element of an `int32` or `int64` tensor. A GPU closes the gate instead, and
/// the refusal comes from `Context::synchronize`.
[[nodiscard]] Gate forbid(const Context& context, const Tensor& integers, const Forbidden& check);

}  // namespace raglan
