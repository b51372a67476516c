#pragma once

#include <raglan/tensor.h>

#include <optional>
#include <vector>

#include "runtime/core/memory.h"
#include "runtime/dispatch/range_check.h"
#include "runtime/kernels/sort/counting_sort.h"

namespace raglan {

/// The rows of a column of keys, grouped by key. The groups are in rising order of their keys, and the rows
/// of a group keep their order. On a GPU, the constructor waits for the keys.
class Grouping {
 public:
  /// There is a group for each key that occurs.
  Grouping(const Context& context, const Tensor& keys);
  /// There is a group for each of `0..check.first-1`, and any other key is refused.
  Grouping(const Context& context, const Tensor& keys, const RangeCheck& check);

  /// One level, with a sequence for each group.
  [[nodiscard]] const Lod& lod() const { return lod_; }
  /// The bits of a group's key.
  [[nodiscard]] std::uint64_t key(std::int64_t group) const {
    return found_.empty() ? group : found_[group] ^ flipped_;
  }
  /// Writes the row numbers of each group in turn to a contiguous column of `int32` or `int64`. It may be
  /// called once.
  void write_rows(const Tensor& out) const;

 private:
  template <class Key>
  void find_groups();
  template <class Key>
  std::vector<std::int64_t> count_keys(std::int64_t least, std::int64_t buckets);
  Tensor sort_on_gpu();
  void find_runs(const auto& sorted_key);

  const Context& context_;
  Tensor keys_;                ///< Contiguous, and `int32` or `int64`.
  std::uint64_t flipped_ = 0;  ///< The bits in which `keys_` differ from the caller's keys.
  std::vector<std::int64_t> found_;
  Lod lod_;

  // Keys in a narrow range are counted, and then placed by `write_rows`. Any others are sorted into `order_`.
  std::optional<Scratch<std::int32_t>> counters_;
  std::optional<CountingSort> counted_;
  std::int64_t least_ = 0;
  Tensor order_;
};

}  // namespace raglan
