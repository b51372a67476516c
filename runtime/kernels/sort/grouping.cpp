#include "runtime/kernels/sort/grouping.h"

#include <numeric>
#include <tuple>

#include "kernels/sort_keys.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/copy/contiguous.h"
#include "runtime/kernels/elementwise/elementwise.h"
#include "runtime/kernels/elementwise/widened_ids.h"
#include "runtime/kernels/flat_reduce/check_range.h"
#include "runtime/kernels/sort/long_sequences.h"
#include "runtime/kernels/sort/sort.h"

namespace raglan {
namespace {

/// Calls `visit` with a zero of the C++ type of `dtype`, which is `int32` or `int64`.
auto with_type(DType dtype, const auto& visit) {
  return dtype == DType::int32 ? visit(std::int32_t{}) : visit(std::int64_t{});
}

template <class Key>
auto bucket_above(std::int64_t least, const Tensor& keys) {
  return [least, data = elements_of<const Key>(keys).data()](std::int32_t row) { return data[row] - least; };
}

Tensor downloaded(const Context& context, const Tensor& contiguous) {
  Tensor copy = TensorInternals::allocate_scratch(ContextInternals::host_of(context), contiguous.spec());
  gpu::download(context, TensorInternals::bytes(copy), contiguous.data(),
                copy.elements() * size_of(copy.dtype()));
  return copy;
}

}  // namespace

Grouping::Grouping(const Context& context, const Tensor& keys)
    : context_(context), lod_(lod_of(std::vector<std::int64_t>{0})) {
  if (keys.dtype() == DType::uint64) {
    keys_ = TensorInternals::allocate_scratch(context, {DType::int64, keys.shape()});
    map_elements(context, kernels::sort_keys(keys.dtype()), {.inputs = {keys}, .outputs = {keys_}});
    flipped_ = std::uint64_t{1} << 63;
  } else {
    keys_ = *ContiguousInput(context, widened_ids(context, keys, LargeIds::saturate)).get();
  }
  if (keys.elements() > 0) with_type(keys_.dtype(), [&]<class Key>(Key) { find_groups<Key>(); });
}

Grouping::Grouping(const Context& context, const Tensor& keys, const RangeCheck& check)
    : context_(context),
      keys_(*ContiguousInput(context, widened_ids(context, keys, LargeIds::saturate)).get()) {
  const std::int64_t groups = check.first;
  check_table_fits("the offsets of the groups", static_cast<double>(groups), 2 * sizeof(std::int64_t));
  lod_ = lod_of(with_type(keys_.dtype(), [&]<class Key>(Key) {
    if (!is_gpu(context) || keys.elements() == 0) {
      std::ignore = check_range(context, keys_, check);
      return count_keys<Key>(0, groups);
    }
    const Tensor on_host = sort_on_gpu();
    const std::span sorted = elements_of<const Key>(on_host);
    if (sorted.front() < 0 || sorted.back() >= groups) {
      std::ignore = check_range(ContextInternals::host_of(context), downloaded(context, keys_), check);
    }
    std::vector<std::int64_t> offsets(groups + 1);
    for (const Key key : sorted) ++offsets[key + std::int64_t{1}];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    return offsets;
  }));
}

template <class Key>
void Grouping::find_groups() {
  if (is_gpu(context_)) {
    const Tensor sorted = sort_on_gpu();
    find_runs([keys = elements_of<const Key>(sorted)](std::int64_t place) { return keys[place]; });
    return;
  }
  const std::span keys = elements_of<const Key>(keys_);
  const auto range = sort::KeyRange<Key>::of(context_, keys);
  if (const std::uint64_t spread = range.above_least(range.greatest); spread < keys.size()) {
    std::vector<std::int64_t> offsets = count_keys<Key>(range.least, static_cast<std::int64_t>(spread) + 1);
    for (std::size_t bucket = 0; bucket <= spread; ++bucket) {
      if (offsets[bucket + 1] > offsets[bucket]) {
        found_.push_back(range.least + static_cast<std::int64_t>(bucket));
      }
    }
    offsets.erase(std::ranges::unique(offsets).begin(), offsets.end());
    lod_ = lod_of(std::move(offsets));
    return;
  }
  order_ = TensorInternals::allocate_scratch(context_, {DType::int32, Shape({std::ssize(keys)})});
  const std::span order = elements_of<std::int32_t>(order_);
  const Scratch<sort::Entry<Key>> entries(context_, 2 * std::ssize(keys));
  const Scratch<std::int32_t> counters(context_, Threads(context_).workers(std::ssize(keys), 1)
                                                     << sort::max_digit_bits);
  sort::radix_sort(context_, keys, entries.data(), counters.data(), order.data());
  find_runs([&](std::int64_t place) { return keys[order[place]]; });
}

/// Returns the offsets of the buckets.
template <class Key>
std::vector<std::int64_t> Grouping::count_keys(std::int64_t least, std::int64_t buckets) {
  const std::int64_t count = keys_.elements();
  std::vector<std::int64_t> offsets(buckets + 1, count);
  if (count == 0) return offsets;
  const int parts = CountingSort::parts_for(context_, count, buckets);
  least_ = least;
  const CountingSort& sort = counted_.emplace(
      CountingSort{context_, count, buckets, parts, counters_.emplace(context_, parts * buckets).data()});
  std::ranges::copy(sort.histogram(bucket_above<Key>(least, keys_)), offsets.begin());
  return offsets;
}

/// Returns the sorted keys, on the host.
Tensor Grouping::sort_on_gpu() {
  const std::int64_t count = keys_.elements();
  const Tensor sorted = TensorInternals::allocate_scratch(context_, {keys_.dtype(), Shape({count})});
  order_ = TensorInternals::allocate_scratch(context_, {DType::int32, sorted.shape()});
  gpu::sort_keys(context_, Rows::of(keys_), *gpu::cached_uniform_level(context_, 1, count), count,
                 Rows::of(sorted), elements_of<std::int32_t>(order_));
  return downloaded(context_, sorted);
}

void Grouping::find_runs(const auto& sorted_key) {
  std::vector<std::int64_t> offsets;
  for (std::int64_t place = 0; place < keys_.elements(); ++place) {
    if (place > 0 && sorted_key(place) == found_.back()) continue;
    offsets.push_back(place);
    found_.push_back(sorted_key(place));
  }
  offsets.push_back(keys_.elements());
  lod_ = lod_of(std::move(offsets));
}

void Grouping::write_rows(const Tensor& out) const {
  if (out.elements() == 0) return;
  if (!counted_) {
    out.dtype() == DType::int32 ? copy_elements(context_, order_, out) : widen_ids(context_, order_, out);
    return;
  }
  with_type(keys_.dtype(), [&]<class Key>(Key) {
    with_type(out.dtype(), [&]<class Row>(Row) {
      counted_->scatter(bucket_above<Key>(least_, keys_), elements_of<Row>(out).data(), std::identity());
    });
  });
}

}  // namespace raglan
