#pragma once

#include <raglan/tensor.h>

#include <optional>

namespace raglan {

/// What becomes of a `uint64` that `int64` cannot hold.
enum class LargeIds : std::uint8_t {
  saturate,  ///< For indices. It stays out of range.
  wrap,      ///< For ids that are only compared. It stays different from all the others.
};

/// Kernels take ids as `int32` or `int64`. This returns those as they are, and any others as `int64`.
Tensor widened_ids(const Context& context, const Tensor& ids, LargeIds large);

inline std::optional<Tensor> widened_ids(const Context& context, const std::optional<Tensor>& ids,
                                         LargeIds large) {
  return ids ? std::optional(widened_ids(context, *ids, large)) : std::nullopt;
}

/// `out` is `int64`, and `ids` is any other dtype of ids. Large ones saturate.
void widen_ids(const Context& context, const Tensor& ids, const Tensor& out);

}  // namespace raglan
