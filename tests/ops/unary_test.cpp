#include <cmath>

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

void sweep(const std::string& op, std::span<const DType> dtypes, Number (*function)(Number),
           Tolerance tolerance = {}) {
  Random random(1);
  for (const DType dtype : dtypes) {
    for (const Ints& shape : shapes_for(dtype)) {
      Array x = random.array(dtype, shape, Values::extreme);
      if (shape.size() == 2) x.lod = {{0, 1, shape[0]}};
      expect_output({op, {{"x", x}}}, mapped(x, dtype, function), tolerance);
      expect_works_in_place({op, {{"x", x}}}, "x");
    }
  }
}

constexpr Tolerance maths{.ulps = 4};

TEST(Unary, ReluMatchesPlainLoops) {
  sweep("relu", number_dtypes, [](Number x) { return x < 0 ? 0 : x; }, either_zero);
}

TEST(Unary, AbsMatchesPlainLoops) {
  sweep("abs", number_dtypes, [](Number x) { return std::abs(x); });
}

TEST(Unary, SqrtMatchesPlainLoops) {
  sweep("sqrt", float_dtypes, [](Number x) -> Number { return std::sqrt(static_cast<double>(x)); });
}

TEST(Unary, ExpMatchesPlainLoops) {
  sweep("exp", float_dtypes, [](Number x) { return std::exp(x); }, maths);
}

TEST(Unary, LogMatchesPlainLoops) {
  sweep("log", float_dtypes, [](Number x) { return std::log(x); }, maths);
}

TEST(Unary, TanhMatchesPlainLoops) {
  sweep("tanh", float_dtypes, [](Number x) { return std::tanh(x); }, maths);
}

TEST(Unary, SigmoidMatchesPlainLoops) {
  sweep("sigmoid", float_dtypes, [](Number x) { return 1 / (1 + std::exp(-x)); }, maths);
}

TEST(Unary, SiluMatchesPlainLoops) {
  // Far below 0 the sigmoid is subnormal, and so has fewer digits than the result.
  sweep("silu", float_dtypes, [](Number x) { return x / (1 + std::exp(-x)); },
        {.ulps = 5, .absolute = 1e-42});
}

TEST(Unary, LimitsAreExact) {
  for (const DType dtype : float_dtypes) {
    const Arguments x{{"x", Array{dtype, {4}, {-inf, -0.0L, 0, inf}}}};
    expect_output({"abs", x}, Array{dtype, {4}, {inf, 0, 0, inf}});
    expect_output({"exp", x}, Array{dtype, {4}, {0, 1, 1, inf}});
    expect_output({"log", x}, Array{dtype, {4}, {nan, -inf, -inf, inf}});
    expect_output({"tanh", x}, Array{dtype, {4}, {-1, -0.0L, 0, 1}});
    expect_output({"sigmoid", x}, Array{dtype, {4}, {0, 0.5, 0.5, 1}});
  }
}

TEST(Unary, MathsRefusesIntegers) {
  expect_refusal({"exp", {{"x", Array{DType::int32, {1}, {1}}}}}, StatusCode::invalid_dtype,
                 "x has dtype int32");
}

}  // namespace
}  // namespace raglan::test
