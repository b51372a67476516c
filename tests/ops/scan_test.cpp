// `sequence_cumsum` and `sequence_variance`.
#include <cmath>

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

void check_cumsum(const Array& x, bool exclusive, bool reverse, Tolerance tolerance = either_zero) {
  const Ints& offsets = x.lod.back();
  Array out = x;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    for (std::int64_t column = 0; column < x.width(); ++column) {
      Number sum = 0;
      for (std::int64_t step = 0; step < offsets[s + 1] - offsets[s]; ++step) {
        const std::int64_t row = reverse ? offsets[s + 1] - 1 - step : offsets[s] + step;
        const Number before = std::exchange(sum, sum + x.at(row, column));
        if (!is_float(x.dtype)) sum = stored_as(x.dtype, sum);
        out.values[row * x.width() + column] = stored_as(x.dtype, exclusive ? before : sum);
      }
    }
  }
  expect_output({"sequence_cumsum", {{"x", x}}, {{"exclusive", exclusive}, {"reverse", reverse}}}, out,
                tolerance);
}

void check_variance(const Array& x, std::int64_t ddof) {
  constexpr int pad_value = -3;
  const Ints& offsets = x.lod.back();
  Array out{x.dtype, {std::ssize(offsets) - 1, x.width()}};
  for (std::int64_t s = 0; s < out.rows(); ++s) {
    for (std::int64_t column = 0; column < x.width(); ++column) {
      const std::int64_t count = offsets[s + 1] - offsets[s];
      Number sum = 0;
      Number squares = 0;
      for (std::int64_t row = offsets[s]; row < offsets[s + 1]; ++row) sum += x.at(row, column);
      for (std::int64_t row = offsets[s]; row < offsets[s + 1]; ++row) {
        squares += std::pow(x.at(row, column) - sum / count, 2);
      }
      out.values.push_back(count <= ddof ? pad_value : stored_as(x.dtype, squares / (count - ddof)));
    }
  }
  expect_output({"sequence_variance", {{"x", x}}, {{"ddof", ddof}, {"pad_value", pad_value}}}, out,
                {.ulps = 1, .absolute = 1e-10});
}

TEST(SequenceCumsum, MatchesPlainLoops) {
  Random random(1);
  for (const DType dtype : number_dtypes) {
    for (const std::int64_t width : {0, 1, 3, 4, 7, 16, 31, 32, 37}) {
      for (const Ints& lengths : random.batches(width)) {
        check_cumsum(random.ragged(dtype, lengths, width, is_float(dtype) ? Values::small : Values::extreme),
                     random.between(0, 1) == 0, random.between(0, 1) == 0);
      }
    }
  }
}

TEST(SequenceCumsum, WideRowsMatchPlainLoopsInEveryPanelAndDirection) {
  Random random(6);
  for (const std::int64_t width : {2, 48, 4096, 4102, 4172}) {
    const Array x = random.ragged(DType::float32, {2, 0, width < 100 ? 600 : 3}, width, Values::small);
    for (const bool exclusive : {false, true}) {
      for (const bool reverse : {false, true}) check_cumsum(x, exclusive, reverse);
    }
  }
}

TEST(SequenceCumsum, RoundsALongSequenceOnlyOnce) {
  Random random(2);
  const Array x = random.ragged(DType::float32, {3, 70'000, 300}, 1);
  for (const bool exclusive : {false, true}) {
    for (const bool reverse : {false, true}) {
      check_cumsum(x, exclusive, reverse, {.ulps = 1, .absolute = 1e-10});
    }
  }
}

TEST(SequenceCumsum, InfinityReachesOnlyTheRowsAfterIt) {
  Random random(3);
  Array x = random.ragged(DType::float32, {600, 5}, 1, Values::small);
  x.values[300] = inf;
  x.values[520] = -inf;
  for (const bool exclusive : {false, true}) check_cumsum(x, exclusive, !exclusive);
}

TEST(SequenceVariance, MatchesPlainLoops) {
  Random random(4);
  for (const DType dtype : float_dtypes) {
    for (const std::int64_t width : {0, 1, 3, 4, 16, 37}) {
      std::vector<Ints> batches = random.batches(width);
      batches.push_back({1024, 2, 1025, 7});
      for (const Ints& lengths : batches) {
        check_variance(random.ragged(dtype, lengths, width), random.between(0, 2));
      }
    }
  }
}

TEST(SequenceVariance, SurvivesALargeMean) {
  Random random(5);
  for (const DType dtype : {DType::float32, DType::float64}) {
    check_variance(
        mapped(random.ragged(dtype, {2, 50, 5000}, 1), dtype, [](Number value) { return value + 30'000; }),
        1);
  }
}

TEST(SequenceVariance, SlowMergesTheMomentsOfBlocksTwice) {
  Random random(6);
  check_variance(random.ragged(DType::float32, {1500, 1'100'000}, 1), 0);
}

TEST(SequenceVariance, IsNanWithAnInfinityAndInfiniteIfItOverflows) {
  check_variance({DType::float64, {7, 1}, {1, inf, inf, 1e300L, -1e300L, nan, 1}, {{0, 2, 3, 5, 7}}}, 0);
}

}  // namespace
}  // namespace raglan::test
