#include <cmath>
#include <numbers>

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

Number plain_gelu(Number x, bool by_tanh) {
  if (!by_tanh) return x / 2 * std::erfc(-x / std::numbers::sqrt2_v<Number>);
  return x / (1 + std::exp(-2 * std::sqrt(2 / std::numbers::pi_v<Number>) * (x + 0.044715L * x * x * x)));
}

void check_gelu(const Array& x, Tolerance tolerance) {
  for (const bool by_tanh : {false, true}) {
    const Case call{"gelu", {{"x", x}}, {{"approximate", by_tanh ? "tanh" : "none"}}};
    expect_output(call, mapped(x, x.dtype, [&](Number value) { return plain_gelu(value, by_tanh); }),
                  tolerance);
    expect_works_in_place(call, "x");
  }
}

TEST(Gelu, MatchesPlainLoopsOverTheWholeRange) {
  Random random(1);
  for (const DType dtype : float_dtypes) {
    const Tolerance tolerance{.ulps = size_of(dtype) == 2 ? 1.0 : 6.0,
                              .absolute = dtype == DType::float64 ? 1e-16L : 4e-8L};
    for (const Ints& shape : shapes_for(dtype)) {
      for (const Values values : {Values::ordinary, Values::extreme}) {
        check_gelu(random.array(dtype, shape, values), tolerance);
      }
    }
  }
}

// x^2 is rounded before it enters the exponential, so the error in ulps grows in proportion to x^2.
TEST(Gelu, TheNegativeTailKeepsItsDigits) {
  for (const auto& [dtype, last] : {std::pair(DType::float32, 9), {DType::float64, 20}}) {
    const Array x = mapped(Random(2).array(dtype, {2000}), dtype,
                           [last](Number value) { return -std::abs(value) * last / 4; });
    check_gelu(x, {.ulps = 4.0 * last * last});
  }
}

}  // namespace
}  // namespace raglan::test
