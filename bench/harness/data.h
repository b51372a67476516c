// Random inputs, and the lengths of real batches.
#pragma once

#include <raglan/raglan.h>

#include <cstdint>
#include <string>
#include <vector>

namespace raglan::bench {

using Lengths = std::vector<std::int64_t>;

/// A named distribution of lengths.
struct Batch {
  std::string name;
  Lengths lengths;

  /// Reads bench/data/NAME.txt.
  static Batch from_file(const std::string& name);
  [[nodiscard]] Batch first(int count) const;
  [[nodiscard]] Batch repeated(int times) const;
  [[nodiscard]] std::string label(std::int64_t width) const;
  [[nodiscard]] Tensor random_rows(std::int64_t width) const;
  /// A column of `int64` numbers below `count`.
  [[nodiscard]] Tensor random_ids(std::int64_t count) const;
};

/// `float32` values in -1..1.
Tensor random_tensor(IntList shape);
/// `size` numbers of `int64` below `count`.
Tensor random_ids(std::int64_t size, std::int64_t count);
/// `float32` weights, scaled so that a sum of `terms` products is near 1, as a trained layer's is.
Tensor random_weights(IntList shape, std::int64_t terms);

inline float* floats(const Tensor& tensor) { return static_cast<float*>(tensor.mutable_data()); }
inline std::span<const std::int64_t> ids_in(const Tensor& tensor) { return *tensor.values<std::int64_t>(); }
inline std::int64_t bytes_in(const Tensor& tensor) { return tensor.elements() * size_of(tensor.dtype()); }

}  // namespace raglan::bench
