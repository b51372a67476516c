#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

/// Rounds `value` to `dtype` in one step. `stored_as` may round twice for a 16-bit float.
Number nearest(DType dtype, Number value) {
  return std::isfinite(value) ? std::nearbyint(value / ulp_at(dtype, value)) * ulp_at(dtype, value) : value;
}

void check_cast(const Array& x, DType to) {
  const Array out = mapped(x, to, [&](Number value) {
    if (is_float(to)) return nearest(to, value);
    if (!is_float(x.dtype) || to == DType::boolean) return value;
    return std::isnan(value) ? 0 : std::clamp(std::trunc(value), lowest(to), highest(to));
  });
  expect_output({"cast", {{"x", x}}, {{"dtype", name(to)}}}, out);
}

TEST(Cast, EveryPairMatchesPlainLoops) {
  Random random(1);
  for (const DType from : all_dtypes) {
    for (const DType to : all_dtypes) {
      for (const Ints& shape : {Ints{}, {0}, {70, 3}, {3, 333}, {4, 64}}) {
        check_cast(random.array(from, shape, Values::extreme), to);
      }
    }
  }
  check_cast(random.ragged(DType::float32, {400, 0, 100}, 300, Values::extreme), DType::int8);
  check_cast(random.ragged(DType::uint8, {400, 0, 100}, 300, Values::extreme), DType::float64);
}

TEST(Cast, EveryHalfAndEachTieBetweenTwoConverts) {
  for (const DType half : {DType::float16, DType::bfloat16}) {
    std::vector<std::uint16_t> bits(1 << 16);
    std::iota(bits.begin(), bits.end(), 0);
    const Array all = read(*Tensor::view(bits.data(), half, {std::ssize(bits)}));
    check_cast(all, DType::float32);
    check_cast(mapped(all, DType::float32, [&](Number value) { return value + ulp_at(half, value) / 2; }),
               half);
  }
}

TEST(Cast, RoundsOnceNearATie) {
  for (const DType from :
       {DType::float32, DType::float64, DType::int32, DType::int64, DType::uint32, DType::uint64}) {
    for (const DType to : float_dtypes) {
      const Number base = to == DType::float16                    ? 0x1p14L
                          : !is_float(from) && size_of(from) == 4 ? 0x1p30L
                                                                  : 0x1p62L;
      const Number nudge = is_float(from) ? ulp_at(from, base) : 1;
      Array x{from, {12}};
      for (const Number tie : {base + ulp_at(to, base) / 2, base + 3 * ulp_at(to, base) / 2}) {
        for (const Number value : {tie - nudge, tie, tie + nudge}) {
          x.values.insert(x.values.end(), {stored_as(from, value), stored_as(from, -value)});
        }
      }
      check_cast(x, to);
    }
  }
}

}  // namespace
}  // namespace raglan::test
