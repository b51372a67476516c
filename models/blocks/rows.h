// Small steps on the rows of a batch.
#pragma once

#include <raglan/ops/elementwise_add.h>
#include <raglan/ops/lookup_table.h>
#include <raglan/ops/sequence_slice.h>

#include "models/loader/weights.h"

namespace raglan::models {

/// Some texts, on the host.
struct TokenBatch {
  /// Copies `values`, which has a number for each token, to the context's device.
  template <class T>
  [[nodiscard]] Tensor column(const std::vector<T>& values, const Context& context) const {
    return *Tensor::from_values(std::span(values), {lod.rows(), 1}, context)->with_lod(lod);
  }

  Lod lod;
  std::vector<std::int64_t> ids, types;
};

/// Returns the rows `ids` of `table`, in `float32`.
inline Tensor embed(const Tensor& ids, const Tensor& table, const Context& context) {
  return as_float32(*lookup_table(ids, table, {}, context), context);
}

inline void add_in_place(Tensor& x, const Tensor& y, const Context& context) {
  elementwise_add_into(x, x, y, {}, context).throw_if_error();
}

/// Keeps the rows `begin..end-1` of each sequence, where `range(first_row, length)` returns those two
/// numbers.
Tensor rows_of_each(const Tensor& x, const auto& range, const Context& context) {
  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> counts;
  for (std::int64_t first_row = 0; const std::int64_t length : x.lod().lengths(0)) {
    const auto [begin, end] = range(first_row, length);
    starts.push_back(std::min<std::int64_t>(begin, length));
    counts.push_back(std::min<std::int64_t>(end, length) - starts.back());
    first_row += length;
  }
  const auto column = [](std::vector<std::int64_t>& numbers) {
    return *Tensor::view(numbers.data(), {std::ssize(numbers)});
  };
  return *sequence_slice(x, column(starts), column(counts), context);
}

}  // namespace raglan::models
