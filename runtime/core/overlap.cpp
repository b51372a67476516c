#include "runtime/core/overlap.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

namespace raglan {
namespace {

/// A bounded subset-sum search: finds which offsets can be reached by taking each stride up to a given number
/// of times.
class StrideSums {
 public:
  void add_dimensions(const Tensor& tensor) {
    for (int axis = 0; axis < tensor.rank(); ++axis) {
      const std::int64_t times = tensor.shape()[axis] - 1;
      if (times > 0) add(std::abs(tensor.strides()[axis]) * size_of(tensor.dtype()), times);
    }
  }

  /// Whether some sum lies in `low..high`, or the search ran out of steps.
  bool may_hit(std::int64_t low, std::int64_t high) { return search(0, low, high); }

 private:
  struct Term {
    std::int64_t stride = 0;
    std::int64_t times = 0;
  };

  /// Merges equal strides, and keeps the largest first, because it leaves the search the fewest choices.
  void add(std::int64_t stride, std::int64_t times) {
    if (stride == 0) return;
    int place = 0;
    while (terms_[place].stride > stride) ++place;
    if (terms_[place].stride != stride) {
      std::shift_right(terms_.begin() + place, terms_.end(), 1);
      terms_[place] = {.stride = stride};
    }
    terms_[place].times += times;
  }

  bool search(int first, std::int64_t low, std::int64_t high) {
    const auto [stride, times] = terms_[first];
    if (stride == 0) return low <= 0 && 0 <= high;
    std::int64_t rest = 0;
    std::int64_t divisor = stride;
    for (int term = first + 1; terms_[term].stride != 0; ++term) {
      rest += terms_[term].stride * terms_[term].times;
      divisor = std::gcd(divisor, terms_[term].stride);
    }
    if (high < 0 || high / divisor * divisor < low) return false;
    for (std::int64_t n = std::min(times, high / stride); n >= 0 && n * stride + rest >= low; --n) {
      if (--steps_left_ < 0 || search(first + 1, low - n * stride, high - n * stride)) return true;
    }
    return false;
  }

  std::array<Term, 2 * max_rank + 1> terms_{};  // A stride of 0 ends the list.
  int steps_left_ = 1 << 20;
};

}  // namespace

Footprint strided_footprint(const Tensor& tensor) {
  const auto first = reinterpret_cast<std::intptr_t>(tensor.data());
  const int size = size_of(tensor.dtype());
  Footprint footprint{first, first + size};
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    const std::int64_t reach = tensor.strides()[axis] * (tensor.shape()[axis] - 1) * size;
    (reach < 0 ? footprint.begin : footprint.end) += reach;
  }
  return footprint;
}

bool overlap(const Tensor& a, const Tensor& b) {
  if (!footprints_meet(a, b)) return false;
  // Step up from the lowest byte of `a` and down from the highest byte of `b`. The tensors share a byte if
  // the two offsets can add up to the distance between those bytes, allowing for the bytes within an element.
  StrideSums sums;
  sums.add_dimensions(a);
  sums.add_dimensions(b);
  const std::int64_t distance = footprint_of(b).end - 1 - footprint_of(a).begin;
  return sums.may_hit(distance - (size_of(a.dtype()) - 1) - (size_of(b.dtype()) - 1), distance);
}

bool overlaps_itself(const Tensor& tensor) {
  if (tensor.is_contiguous()) return false;
  // Each stride must be larger than the combined span of the dimensions with smaller strides.
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    if (tensor.shape()[axis] == 1) continue;
    const std::int64_t stride = std::abs(tensor.strides()[axis]);
    std::int64_t reach = 0;
    for (int other = 0; other < tensor.rank(); ++other) {
      const std::int64_t smaller = std::abs(tensor.strides()[other]);
      if (other != axis && smaller <= stride) reach += smaller * (tensor.shape()[other] - 1);
    }
    if (stride <= reach) return true;
  }
  return false;
}

bool same_elements(const Tensor& a, const Tensor& b) {
  if (a.data() != b.data() || a.dtype() != b.dtype() || a.shape() != b.shape()) return false;
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a.shape()[axis] > 1 && a.strides()[axis] != b.strides()[axis]) return false;
  }
  return true;
}

}  // namespace raglan
