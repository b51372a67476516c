#include "tests/support/device.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"
#include "tests/support/statistics.h"

namespace raglan::test {
namespace {

constexpr std::int64_t draws = 240'000;
const double root_n = std::sqrt(draws);
constexpr std::array wide_floats{DType::float32, DType::float64};

using Words = std::array<std::uint32_t, 4>;
using Sample = std::vector<double>;

Words philox(Words counter, std::uint64_t key) {
  auto low_key = static_cast<std::uint32_t>(key);
  auto high_key = static_cast<std::uint32_t>(key >> 32);
  for (int round = 0; round < 10; ++round, low_key += 0x9E3779B9, high_key += 0xBB67AE85) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * counter[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter[2];
    counter = {
        static_cast<std::uint32_t>(second >> 32) ^ counter[1] ^ low_key, static_cast<std::uint32_t>(second),
        static_cast<std::uint32_t>(first >> 32) ^ counter[3] ^ high_key, static_cast<std::uint32_t>(first)};
  }
  return counter;
}

/// Returns element `index` of the uniform stream on [-1, 1), as docs/initializers.md defines it.
Number uniform_at(std::int64_t index, std::uint64_t seed, DType dtype) {
  const auto counter = static_cast<std::uint32_t>(index / 64 * 16 + index % 16);
  const auto word = [&](std::uint32_t stream) -> std::uint64_t {
    return philox({counter, 0, 0, stream}, seed).at(index / 16 % 4);
  };
  const auto bits = static_cast<std::int64_t>(word(0) << 32 | word(1));
  return dtype == DType::float64 ? (bits >> 11) * 0x1p-52L : (bits >> 40) * 0x1p-23L;
}

Sample sample_of(const Initializer& initializer, DType dtype = DType::float32, std::uint64_t seed = 1,
                 const Ints& shape = {draws}) {
  const Array array = read(*initialize(initializer, shape, {.dtype = dtype, .seed = seed}, tested_context()));
  return {array.values.begin(), array.values.end()};
}

struct Law {
  double mean, deviation;
  std::function<double(double)> cdf;
};

Law uniform_law(double scale) {
  return {0, scale / std::numbers::sqrt3, [=](double x) { return (x + scale) / (2 * scale); }};
}
Law normal_law(double sigma) {
  return {0, sigma, [=](double x) { return upper_tail(-x / sigma); }};
}

/// Computes the truncated normal distribution by integrating its density numerically, which works even if the
/// range is narrow or far out in a tail.
Law truncated_law(double mean, double sigma, double low, double high) {
  const double peak = std::clamp(mean, low, high);
  const double reach = 9 * sigma / std::max(1.0, std::abs(peak - mean) / sigma / 3);
  low = std::max(low, peak - reach);
  const double step = (std::min(high, peak + reach) - low) / 100'000;
  Sample below{0};
  std::array<double, 2> moments{};
  for (int i = 0; i < 100'000; ++i) {
    const double x = low + (i + 0.5) * step - peak;
    const double density = std::exp(-x * (x + 2 * (peak - mean)) / (2 * sigma * sigma));
    below.push_back(below.back() + density);
    moments = {moments[0] + density * x, moments[1] + density * x * x};
  }
  const double shift = moments[0] / below.back();
  return {peak + shift, std::sqrt(moments[1] / below.back() - shift * shift), [=](double x) {
            return below[std::clamp(std::lround((x - low) / step), 0L, 100'000L)] / below.back();
          }};
}

void expect_follows(const Sample& sample, const Law& law) {
  ASSERT_GE(std::ssize(sample), draws);
  EXPECT_NEAR(mean_of(sample), law.mean, 5 * law.deviation / root_n);
  EXPECT_NEAR(std::sqrt(covariance(sample, sample)), law.deviation, 4 * law.deviation / root_n);
  EXPECT_LT(distance_from(sample, law.cdf), 2.7 / root_n);
  // Values that are 16, 32 or 48 elements apart can come from the same Philox counter.
  for (const std::size_t lag : {1, 2, 4, 16, 32, 48, 64}) {
    EXPECT_LT(
        std::abs(correlation(std::span(sample).first(sample.size() - lag), std::span(sample).subspan(lag))),
        5 / root_n)
        << lag;
  }
}

std::vector<Initializer> one_of_each_kernel() {
  return {init::Uniform{}, init::Normal{}, init::TruncatedNormal{}, init::TruncatedNormal{0, 1, 3, 9},
          init::TruncatedNormal{0, 1, -0.1, 0.2}};
}

TEST(Philox, ThePlainLoopsGiveThePublishedVectors) {
  EXPECT_EQ(philox({}, 0), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(philox({~0U, ~0U, ~0U, ~0U}, ~0ULL), (Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Philox, UniformDrawsAreThoseOfThePlainLoops) {
  for (const DType dtype : float_dtypes) {
    for (const std::uint64_t seed : {0ULL, ~0ULL, 0x299f31d0a4093822ULL}) {
      for (const Ints& shape : seed == 0 ? shapes_for(dtype) : std::vector<Ints>{{333}}) {
        Array out{dtype, shape};
        for (std::int64_t i = 0; i < product(shape); ++i) {
          out.values.push_back(
              std::min(stored_as(dtype, 2 * uniform_at(i, seed, dtype)), 2 - ulp_at(dtype, 1)));
        }
        expect_output({"initialize",
                       {},
                       {{"initializer", init::Uniform{2}},
                        {"shape", list_of(shape)},
                        {"dtype", name(dtype)},
                        {"seed", seed}}},
                      out);
      }
    }
  }
}

TEST(RandomInitializers, UniformAndNormalFollowTheirLaws) {
  for (const DType dtype : wide_floats) {
    expect_follows(sample_of(init::Uniform{}, dtype), uniform_law(0.07));
    expect_follows(sample_of(init::Normal{}, dtype), normal_law(0.01));
    expect_follows(sample_of(init::Normal{3}, dtype, 1ULL << 63), normal_law(3));
  }
}

TEST(RandomInitializers, ANormalPairIsBoxAndMullers) {
  const Sample sample = sample_of(init::Normal{1}, DType::float32, 5, {6400});
  for (std::uint32_t counter = 0; counter < 1600; ++counter) {
    const Words words = philox({counter, 0, 0, 0}, 5);
    const double radius = std::sqrt(-2 * std::log(static_cast<float>(words[0] >> 1 | 1) * 0x1p-31));
    const double angle = (static_cast<std::int32_t>(words[1]) >> 8) * 0x1p-24 * std::numbers::pi;
    const std::size_t index = counter / 16 * 64 + counter % 16;
    ASSERT_NEAR(sample[index], (words[1] % 2 == 0 ? radius : -radius) * std::cos(angle), 2e-6);
    ASSERT_NEAR(sample[index + 16], radius * std::sin(angle), 2e-6);
  }
}

TEST(RandomInitializers, UniformComesCloseToBothEndsAndStaysInside) {
  for (const DType dtype : float_dtypes) {
    for (const double scale : {1.0, 0.07, 0.3, 1e-6}) {
      const auto [low, high] = std::ranges::minmax(sample_of(init::Uniform{scale}, dtype));
      const double slack = std::max(40 * scale / draws, static_cast<double>(ulp_at(dtype, scale)));
      EXPECT_TRUE(low >= -scale && low <= slack - scale) << dtype << ' ' << low;
      EXPECT_TRUE(high < scale && high >= scale - slack) << dtype << ' ' << high;
    }
  }
}

TEST(RandomInitializers, NormalIsFiniteAtAnySigma) {
  for (const DType dtype : float_dtypes) {
    const Sample sample = sample_of(init::Normal{static_cast<double>(highest(dtype))}, dtype);
    EXPECT_TRUE(std::ranges::all_of(sample, [](double x) { return std::isfinite(x); })) << dtype;
  }
}

TEST(RandomInitializers, XavierTellsTheFansApart) {
  const Ints shape{256, 64, 3, 5};
  for (const auto& [type, fan] :
       {std::pair{FactorType::in, 960.0}, {FactorType::out, 3840.0}, {FactorType::avg, 2400.0}}) {
    const auto sample = [&](const Initializer& initializer) {
      return sample_of(initializer, DType::float32, 2, shape);
    };
    expect_follows(sample(init::Xavier{.factor_type = type}), uniform_law(std::sqrt(3 / fan)));
    expect_follows(sample(init::Xavier{RndType::gaussian, type, 2}), normal_law(std::sqrt(2 / fan)));
    expect_follows(sample(init::MsraPrelu{type, 0.5}), normal_law(std::sqrt(1.6 / fan)));
  }
}

TEST(RandomInitializers, TruncatedNormalFollowsItsLawWhereverTheBoundsLie) {
  const double endless = HUGE_VAL;
  const std::vector<std::array<double, 4>> cases{
      {0, 1, -2, 2},     {5, 3, 5, endless}, {0, 1, -endless, endless}, {0, 1, -0.3, 1.9},  {1, 2, -3, 1.5},
      {0, 1, 0.5, 0.9},  {0, 1, 10, 11},     {0, 2, -endless, -20},     {0, 1, -1.5, -0.1}, {-1000, 1, 0, 1},
      {0, 1e6, 0, 1e-6}, {0, 1, -1, 0}};
  for (const DType dtype : wide_floats) {
    for (const auto& [mean, sigma, low, high] : cases) {
      SCOPED_TRACE(testing::Message() << dtype << " from " << low << " to " << high);
      const Sample sample = sample_of(init::TruncatedNormal{mean, sigma, low, high}, dtype);
      expect_follows(sample, truncated_law(mean, sigma, low, high));
      const auto [least, most] = std::ranges::minmax(sample);
      EXPECT_TRUE(least >= low && most <= high);
      EXPECT_LT(std::ranges::count(sample, least) + std::ranges::count(sample, most), 20);
    }
    expect_follows(sample_of(init::TruncatedNormal{.mean = 1}, dtype), truncated_law(1, 0.01, 0.98, 1.02));
  }
}

TEST(RandomInitializers, TruncatedNormalStaysInsideAfterRounding) {
  for (const DType dtype : {DType::float16, DType::bfloat16}) {
    const auto [least, most] = std::ranges::minmax(sample_of(init::TruncatedNormal{0, 1, 0.1, 0.3}, dtype));
    EXPECT_TRUE(least >= 0.1 && least < 0.101 && most <= 0.3 && most > 0.297) << least << ' ' << most;
  }
}

TEST(RandomInitializers, AValueDependsOnItsSeedAndIndexAlone) {
  for (const Initializer& initializer : one_of_each_kernel()) {
    for (const DType dtype : float_dtypes) {
      const Array all =
          read(*initialize(initializer, {100'000}, {.dtype = dtype, .seed = 9}, tested_context()));
      for (const Ints& shape : {Ints{}, {63}, {5, 13}, {250, 200}}) {
        expect_output(
            {"initialize",
             {},
             {{"initializer", initializer}, {"shape", list_of(shape)}, {"dtype", name(dtype)}, {"seed", 9}}},
            Array{dtype, shape, {all.values.begin(), all.values.begin() + product(shape)}});
      }
    }
    for (const std::uint64_t other : {2ULL, (1ULL << 32) + 1}) {
      EXPECT_LT(std::abs(correlation(sample_of(initializer), sample_of(initializer, DType::float32, other))),
                5 / root_n);
    }
  }
}

double worst_gram_error(const Array& matrix, double scale) {
  const bool tall = matrix.rows() > matrix.width();
  const auto at = [&](std::int64_t vector, std::int64_t k) {
    return tall ? matrix.at(k, vector) : matrix.at(vector, k);
  };
  const auto [vectors, length] = std::minmax({matrix.rows(), matrix.width()});
  Number worst = 0;
  for (std::int64_t i = 0; i < vectors; ++i) {
    for (std::int64_t j = 0; j <= i; ++j) {
      Number dot = 0;
      for (std::int64_t k = 0; k < length; ++k) dot += at(i, k) * at(j, k);
      worst = std::isnan(dot) ? inf : std::max(worst, std::abs(dot - (i == j ? scale * scale : 0)));
    }
  }
  return static_cast<double>(worst);
}

TEST(RandomInitializers, OrthogonalHasTheGramMatrixOfItsScale) {
  for (const DType dtype : wide_floats) {
    for (const Ints& shape : {Ints{1, 1}, {3, 3}, {1, 40}, {70, 2, 3}, {33, 5, 20}, {200, 200}}) {
      const init::Orthogonal orthogonal{.rand_type =
                                            shape[0] % 2 == 0 ? RandType::uniform : RandType::normal};
      const Case call{
          "initialize", {}, {{"initializer", orthogonal}, {"shape", list_of(shape)}, {"dtype", name(dtype)}}};
      const Array matrix = output_of(call);
      EXPECT_LT(worst_gram_error(matrix, 1.414), dtype == DType::float32 ? 1e-6 : 1e-10) << matrix.spec();
      expect_output(call, matrix);
    }
  }
  EXPECT_NE(sample_of(init::Orthogonal{}, DType::float16, 1, {4, 4}),
            sample_of(init::Orthogonal{}, DType::float16, 2, {4, 4}));
}

}  // namespace
}  // namespace raglan::test
