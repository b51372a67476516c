#include <cmath>

#include "tests/support/batch.h"
#include "tests/support/entries.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

constexpr int of_empty_sequence = 3;

Number log_sum_exp(const Array& x, std::int64_t begin, std::int64_t end, std::int64_t column) {
  if (begin == end) return of_empty_sequence;
  Number peak = -inf;
  for (std::int64_t row = begin; row < end; ++row) {
    if (std::isnan(x.at(row, column))) return nan;
    peak = std::max(peak, x.at(row, column));
  }
  if (std::isinf(peak)) return peak;
  Number sum = 0;
  for (std::int64_t row = begin; row < end; ++row) sum += std::exp(x.at(row, column) - peak);
  return peak + std::log(sum);
}

Case reducing(const Array& x) {
  return {"sequence_logsumexp", {{"x", x}}, {{"pad_value", of_empty_sequence}}};
}

void check_logsumexp(const Array& x) {
  const Ints& offsets = x.lod.back();
  Array out = pooled_from(x);
  for (std::int64_t s = 0; s < out.rows(); ++s) {
    for (std::int64_t column = 0; column < x.width(); ++column) {
      out.values.push_back(stored_as(x.dtype, log_sum_exp(x, offsets[s], offsets[s + 1], column)));
    }
  }
  expect_output(reducing(x), out, {.ulps = 2, .absolute = x.dtype == DType::float64 ? 1e-14L : 2e-6L});
}

TEST(SequenceLogsumexp, MatchesPlainLoopsAtEveryWidth) {
  Random random(1);
  for (const std::int64_t width : sweep_widths) {
    for (const Ints& lengths : random.batches(width)) {
      check_logsumexp(random.ragged(DType::float32, lengths, width));
    }
  }
  check_logsumexp(random.nested(DType::float32, 3, 6, {2, 3}));
  check_logsumexp(random.ragged(DType::float32, {5, 150'000, 0}, 1));
}

TEST(SequenceLogsumexp, TakesTheWholeRangeOfEveryDtype) {
  Random random(2);
  for (const DType dtype : float_dtypes) {
    for (const std::int64_t width : {1, 3, 12, 40}) {
      check_logsumexp(random.ragged(dtype, random.lengths(200, 12), width, Values::extreme));
      Array x = random.ragged(dtype, {300, 600, 2, 700}, width);
      check_logsumexp(x);
      // Whole blocks of a long sequence are masked.
      std::fill_n(x.values.begin(), 850 * width, -inf);
      x.values.back() = random.one_of(std::array{nan, inf});
      check_logsumexp(x);
    }
  }
}

TEST(SequenceLogsumexp, ASequenceGivesTheSameBitsInAnyBatch) {
  Random random(3);
  for (const std::int64_t width : {1, 2, 7, 17, 100}) {
    expect_independent_sequences(
        reducing(random.ragged(DType::float32, {3, 0, 700, 9, 256, 257, 1, 30}, width)));
  }
}

}  // namespace
}  // namespace raglan::test
