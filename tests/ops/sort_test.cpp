// The operators that order values.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

constexpr std::int64_t all = std::int64_t{1} << 40;

/// The positions of the first `k` of `values` in their sorted order.
Ints order_of(std::span<const Number> values, bool descending, std::int64_t k) {
  const auto is_below = [](Number a, Number b) { return !std::isnan(a) && (std::isnan(b) || a < b); };
  Ints order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::int64_t a, std::int64_t b) {
    return descending ? is_below(values[b], values[a]) : is_below(values[a], values[b]);
  });
  order.resize(std::min(k, std::ssize(order)));
  return order;
}

void check_sort(const Array& x, bool descending, std::int64_t k = all) {
  const Ints& offsets = x.lod.back();
  Array out = x.without_rows();
  Array index{DType::int64};
  out.lod = x.lod;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    for (const std::int64_t position :
         order_of(std::span(x.values).subspan(offsets[s], offsets[s + 1] - offsets[s]), descending, k)) {
      out.append_row(x, offsets[s] + position);
      index.values.push_back(position);
    }
    out.lod.back()[s + 1] = out.rows();
  }
  index.shape = out.shape;
  index.lod = out.lod;
  expect_outputs(k == all ? Case{"sequence_sort", {{"x", x}}, {{"descending", descending}}}
                          : Case{"sequence_top_k", {{"x", x}}, {{"k", k}, {"largest", descending}}},
                 {{"out", out}, {"index", index}});
}

/// Lengths on both sides of each size at which the algorithm changes.
const Ints thresholds{0, 1, 15, 16, 17, 63, 64, 65, 128, 129, 256, 511, 512, 513, 0, 700, 3};

TEST(SequenceSort, MatchesPlainLoops) {
  Random random(1);
  for (const DType dtype : number_dtypes) {
    for (const Values values : {Values::small, Values::extreme}) {
      for (const bool descending : {false, true}) {
        check_sort(random.ragged(dtype, thresholds, 1, values), descending);
      }
    }
    for (const Ints& lengths : random.batches(1)) check_sort(random.ragged(dtype, lengths, 1), false);
    check_sort(random.nested(dtype, 2, 4, {}), true);
    check_sort(random.ragged(dtype, {64}, 1), true);
  }
}

TEST(SequenceTopK, MatchesPlainLoops) {
  Random random(2);
  for (const DType dtype : number_dtypes) {
    for (const std::int64_t k : {0, 1, 5, 15, 16, 43, 100}) {
      check_sort(random.ragged(dtype, thresholds, 1, k % 2 == 0 ? Values::small : Values::extreme),
                 random.between(0, 1) == 0, k);
    }
  }
}

TEST(SequenceSort, OrderedAndEqualValuesKeepTheirOrder) {
  for (const int step : {-1, 0, 1}) {
    Array x{DType::int32, {5000}, std::vector<Number>(5000), {{0, 200, 5000}}};
    for (std::int64_t i = 0; i < x.rows(); ++i) x.values[i] = static_cast<Number>((i - i % 3) * step * 1024);
    for (const std::int64_t k : {std::int64_t{7}, all}) check_sort(x, true, k);
  }
}

TEST(SequenceSort, ThreadsShareALongSequence) {
  Random random(3);
  for (const DType dtype : {DType::float32, DType::int64}) {
    Ints lengths = random.lengths(400, 300);
    lengths[100] = 70'000;
    const Array x = random.ragged(dtype, lengths, 1, Values::extreme);
    for (const std::int64_t k : {std::int64_t{10}, all}) check_sort(x, false, k);
  }
}

TEST(TopK, MatchesPlainLoopsAlongEachAxis) {
  Random random(4);
  for (const Ints& shape : {Ints{0}, {300}, {0, 5}, {7, 33}, {270, 2}, {3, 4, 17}, {33'000, 2}}) {
    for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis) {
      const Array x = random.array(random.one_of(number_dtypes), shape, Values::extreme);
      const std::int64_t k = random.one_of(Ints{1, 3, 40});
      const bool largest = random.between(0, 1) == 0;
      const std::int64_t inner = product({shape.begin() + axis + 1, shape.end()});
      Array out{x.dtype, shape};
      out.shape[axis] = std::min(k, shape[axis]);
      out.values.resize(product(out.shape));
      Array index{DType::int64, out.shape, out.values};
      for (std::int64_t line = 0; line < product({shape.begin(), shape.begin() + axis}) * inner; ++line) {
        const auto place = [&](const Array& array, std::int64_t i) {
          return (line / inner * array.shape[axis] + i) * inner + line % inner;
        };
        std::vector<Number> values(shape[axis]);
        for (std::int64_t i = 0; i < shape[axis]; ++i) values[i] = x.values[place(x, i)];
        for (std::int64_t i = 0; const std::int64_t position : order_of(values, largest, k)) {
          out.values[place(out, i)] = values[position];
          index.values[place(out, i++)] = position;
        }
      }
      expect_outputs({"top_k", {{"x", x}}, {{"k", k}, {"axis", axis}, {"largest", largest}}},
                     {{"out", out}, {"index", index}});
    }
  }
}

}  // namespace
}  // namespace raglan::test
