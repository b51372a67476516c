// The worst error of each float32 maths function, against libm in float64.
#include <gtest/gtest.h>
#include <raglan/raglan.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iostream>
#include <limits>

#include "tests/support/device.h"

namespace raglan::test {
namespace {

struct Function {
  const char* name;
  Status (*raglan)(Tensor& out, const Tensor& x, const Context& context);
  double (*libm)(double);
};

void PrintTo(const Function& function, std::ostream* stream) { *stream << function.name; }

double error_in_ulp(float result, double exact) {
  const auto nearest = static_cast<float>(exact);
  if (std::isnan(result) || std::isnan(exact)) {
    return std::isnan(result) && std::isnan(exact) ? 0 : std::numeric_limits<double>::infinity();
  }
  if (std::isinf(nearest) && result == nearest) return 0;
  return std::ldexp(std::abs(result - exact), 23 - std::clamp(std::ilogb(exact), -126, 127));
}

/// Tries every `step`th bit pattern.
void expect_within_4_ulp(const Function& function, std::uint32_t step) {
  constexpr std::int64_t chunk = 1 << 14;
  const Tensor x = *Tensor::empty(DType::float32, {chunk});
  const Tensor out = *Tensor::empty(x.spec());
  const std::span<float> arguments = *x.mutable_values<float>();
  const std::span<const float> results = *out.values<float>();

  double worst = 0;
  float worst_at = 0;
  for (std::uint64_t bits = 0; bits >> 32 == 0;) {
    for (float& argument : arguments) {
      argument = std::bit_cast<float>(static_cast<std::uint32_t>(bits += step));
    }
    Tensor there = *out.to_device(tested_context());
    ASSERT_TRUE(function.raglan(there, *x.to_device(tested_context()), tested_context()).ok());
    ASSERT_TRUE(!tests_gpu() || out.copy_from(there, tested_context()).ok());
    for (std::int64_t i = 0; i < chunk; ++i) {
      if (const double error = error_in_ulp(results[i], function.libm(arguments[i])); error > worst) {
        worst = error;
        worst_at = arguments[i];
      }
    }
  }
  std::cout << function.name << " is at most " << worst << " ulp off, at " << worst_at << '\n';
  EXPECT_LE(worst, 4);
}

using MathsErrorTest = testing::TestWithParam<Function>;

TEST_P(MathsErrorTest, IsWithin4UlpOnASample) { expect_within_4_ulp(GetParam(), 1021); }
TEST_P(MathsErrorTest, SlowIsWithin4UlpEverywhere) { expect_within_4_ulp(GetParam(), 1); }

INSTANTIATE_TEST_SUITE_P(Each, MathsErrorTest,
                         testing::Values(Function{"exp", exp_into, [](double x) { return std::exp(x); }},
                                         Function{"log", log_into, [](double x) { return std::log(x); }},
                                         Function{"sqrt", sqrt_into, [](double x) { return std::sqrt(x); }},
                                         Function{"tanh", tanh_into, [](double x) { return std::tanh(x); }},
                                         Function{"sigmoid", sigmoid_into,
                                                  [](double x) { return 1 / (1 + std::exp(-x)); }}));

}  // namespace
}  // namespace raglan::test
