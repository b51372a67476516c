#include <algorithm>
#include <cmath>

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

Case clipping(const Array& x, Scalar low, Scalar high) {
  return {"clip", {{"x", x}}, {{"min", low}, {"max", high}}};
}

TEST(Clip, MatchesPlainLoops) {
  Random random(1);
  for (const DType dtype : number_dtypes) {
    for (const Ints& shape : shapes_for(dtype)) {
      const Array x = random.array(dtype, shape, Values::extreme);
      const auto bounds =
          std::ranges::minmax({random.value(dtype, Values::ordinary), random.value(dtype, Values::small)});
      const Case call = clipping(x, scalar_of(dtype, bounds.min), scalar_of(dtype, bounds.max));
      expect_output(
          call, mapped(x, dtype, [&](Number value) { return std::clamp(value, bounds.min, bounds.max); }));
      expect_works_in_place(call, "x");
    }
  }
}

TEST(Clip, BoundsMayBeEqualOrInfinite) {
  const Array x{DType::float16, {3}, {-inf, nan, 2}};
  expect_output(clipping(x, 1, 1), Array{x.dtype, {3}, {1, nan, 1}});
  expect_output(clipping(x, -1e30, inf), x);
}

TEST(Clip, Int64BoundsAreExact) {
  constexpr std::int64_t large = (std::int64_t{1} << 62) + 1;
  const Array x{DType::int64, {2}, {0, highest(DType::int64)}};
  expect_output(clipping(x, large, large + 2), Array{x.dtype, {2}, {large, large + 2}});
  expect_refusal(clipping(x, large + 1, large), StatusCode::invalid_argument, "min no greater than max");
}

TEST(Clip, RefusesBadBoundsAndRankZero) {
  const Array x{DType::float32, {1}, {0}};
  expect_refusal(clipping(x, 2, 1), StatusCode::invalid_argument, "min is 2 and max is 1");
  expect_refusal(clipping(x, 0, nan), StatusCode::invalid_argument, "max is nan");
  expect_refusal(clipping({DType::int32, {1}, {0}}, 0.5, 1), StatusCode::invalid_argument, "min is 0.5");
  expect_refusal(clipping({DType::float32, {}, {0}}, 0, 1), StatusCode::invalid_shape, "x has rank 0");
}

void check_norm_clipping(const Array& x, double max_norm) {
  Number squares = 0;
  for (const Number value : x.values) squares += value * value;
  const Number factor = std::sqrt(squares) <= max_norm ? 1 : max_norm / std::sqrt(squares);
  const Case call{"clip_by_norm", {{"x", x}}, {{"max_norm", max_norm}}};
  expect_output(call, mapped(x, x.dtype, [&](Number value) { return value * factor; }),
                {.ulps = factor == 1 ? 0.0 : 4.0});
  expect_works_in_place(call, "x");
}

TEST(ClipByNorm, MatchesPlainLoops) {
  Random random(1);
  for (const DType dtype : float_dtypes) {
    for (const Ints& shape : shapes_for(dtype)) {
      for (const double max_norm : {0.7, 1e6}) check_norm_clipping(random.array(dtype, shape), max_norm);
    }
  }
}

TEST(ClipByNorm, TheNormNeitherOverflowsNorVanishes) {
  for (const DType dtype : float_dtypes) {
    check_norm_clipping({dtype, {3}, {highest(dtype), lowest(dtype), highest(dtype)}}, 1);
    const Number tiny = ulp_at(dtype, 0);
    check_norm_clipping({dtype, {2}, {3072 * tiny, 4096 * tiny}}, static_cast<double>(100 * tiny));
    check_norm_clipping({dtype, {2}, {1, nan}}, 5);
  }
}

TEST(ClipByNorm, RefusesALimitThatIsNotPositive) {
  for (const Number limit : {0.0L, -1.0L, nan}) {
    expect_refusal({"clip_by_norm", {{"x", Array{DType::float32, {1}, {1}}}}, {{"max_norm", limit}}},
                   StatusCode::invalid_argument, "max_norm");
  }
}

}  // namespace
}  // namespace raglan::test
