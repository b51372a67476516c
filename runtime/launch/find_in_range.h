#pragma once

#include <raglan/tensor.h>

#include <cstdint>
#include <optional>

namespace raglan {

struct Found {
  std::int64_t position;  ///< In row-major order.
  std::int64_t value;
};

/// The first element of an `int32` or `int64` tensor that lies in `first..last`. If `last` is below `first`,
/// the range runs up past the highest integer and on from the lowest: `n..-1` is everything outside `0..n-1`.
std::optional<Found> find_in_range(const Context& context, const Tensor& integers, std::int64_t first,
                                   std::int64_t last);

}  // namespace raglan
