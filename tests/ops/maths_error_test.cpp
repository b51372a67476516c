// The worst error of each float32 maths function, against libm in float64.
#include <gtest/gtest.h>
#include <raglan/raglan.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iostream>
#include <limits>
#include <optional>

#include "tests/support/device.h"
#include "tests/support/pools.h"

namespace raglan::test {
namespace {

struct Function {
  const char* name;
  Status (*raglan)(Tensor& out, const Tensor& x, const Context& context);
  double (*libm)(double);
  double most_ulp = 4;
  double smallest = 0;  ///< A result smaller than this may be flushed to 0.
};

/// Evaluates the activation as the layers do: fused into a GEMM, here with a 1x1 weight of 1.
template <Activation Act>
Status fused_into(Tensor& out, const Tensor& x, const Context& context) {
  Tensor column = *reshape(out, {-1, 1}, context);
  return fc_into(column, *reshape(x, {-1, 1}, context), *full({1, 1}, 1, {}, context), {.act = Act}, context);
}

double exact_tanh(double x) { return std::tanh(x); }
double exact_sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

void PrintTo(const Function& function, std::ostream* stream) { *stream << function.name; }

double error_in_ulp(float result, double exact) {
  const auto nearest = static_cast<float>(exact);
  if (std::isnan(result) || std::isnan(exact)) {
    return std::isnan(result) && std::isnan(exact) ? 0 : std::numeric_limits<double>::infinity();
  }
  if (std::isinf(nearest) && result == nearest) return 0;
  // Masking the exponent is several times as fast as `ilogb` and `ldexp`, and this runs for every float32.
  const auto power_of_two =
      std::bit_cast<double>(std::bit_cast<std::uint64_t>(exact) & 0x7ff0'0000'0000'0000);
  return std::abs(result - exact) * 0x1p23 / std::clamp(power_of_two, 0x1p-126, 0x1p127);
}

/// Every function here is monotonic, so it is constant on a run of neighbouring numbers whose two ends give
/// the same value. Most numbers are in such a run, and libm is slow on those that overflow or give NaN.
std::optional<double> constant_on(const Function& function, std::span<const float> neighbours) {
  const double first = function.libm(neighbours.front());
  const double last = function.libm(neighbours.back());
  if (first == last || (std::isnan(first) && std::isnan(last))) return first;
  return std::nullopt;
}

bool are_all_the_same(std::span<const float> values) {
  return std::ranges::equal(std::as_bytes(values.first(values.size() - 1)), std::as_bytes(values.subspan(1)));
}

/// Tries every `step`th bit pattern.
void expect_accurate(const Function& function, std::uint32_t step) {
  constexpr std::int64_t chunk = 1 << 14;
  const Tensor x = *Tensor::empty(DType::float32, {chunk});
  const Tensor out = *Tensor::empty(x.spec());
  const std::span<float> arguments = *x.mutable_values<float>();
  const std::span<const float> results = *out.values<float>();

  // A second thread would only spin while this one checks the results.
  const Context& context = tests_gpu() ? tested_context() : with_threads(1);
  double worst = 0;
  float worst_at = 0;
  for (std::uint64_t bits = 0; bits >> 32 == 0;) {
    for (float& argument : arguments) {
      argument = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
      bits += step;
    }
    Tensor there = *out.to_device(context);
    ASSERT_TRUE(function.raglan(there, *x.to_device(context), context).ok());
    ASSERT_TRUE(!tests_gpu() || out.copy_from(there, context).ok());
    const std::optional<double> constant = step == 1 ? constant_on(function, arguments) : std::nullopt;
    const std::int64_t distinct = constant && are_all_the_same(results) ? 1 : chunk;
    for (std::int64_t i = 0; i < distinct; ++i) {
      const double exact = constant ? *constant : function.libm(arguments[i]);
      if (results[i] == 0 && std::abs(exact) < function.smallest) continue;
      if (const double error = error_in_ulp(results[i], exact); error > worst) {
        worst = error;
        worst_at = arguments[i];
      }
    }
  }
  std::cout << function.name << " is at most " << worst << " ulp off, at " << worst_at << '\n';
  EXPECT_LE(worst, function.most_ulp);
}

using MathsErrorTest = testing::TestWithParam<Function>;

TEST_P(MathsErrorTest, IsAccurateOnASample) { expect_accurate(GetParam(), 1021); }
TEST_P(MathsErrorTest, SlowIsAccurateEverywhere) { expect_accurate(GetParam(), 1); }

INSTANTIATE_TEST_SUITE_P(Each, MathsErrorTest,
                         testing::Values(Function{"exp", exp_into, [](double x) { return std::exp(x); }},
                                         Function{"log", log_into, [](double x) { return std::log(x); }},
                                         Function{"sqrt", sqrt_into, [](double x) { return std::sqrt(x); }},
                                         Function{"tanh", tanh_into, exact_tanh},
                                         Function{"sigmoid", sigmoid_into, exact_sigmoid},
                                         Function{"fused tanh", fused_into<Activation::tanh>, exact_tanh, 16},
                                         Function{"fused sigmoid", fused_into<Activation::sigmoid>,
                                                  exact_sigmoid, 16, std::numeric_limits<float>::min()}));

}  // namespace
}  // namespace raglan::test
