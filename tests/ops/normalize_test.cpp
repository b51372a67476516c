// `softmax`, `log_softmax`, `l2_normalize`, `layer_norm` and `rms_norm`.
#include <cmath>
#include <numbers>
#include <numeric>

#include "tests/support/batch.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

using Line = std::vector<Number>;

/// `x`, with `change` applied to each line along `axis`.
Array along(Array x, std::size_t axis, const std::function<void(Line&)>& change) {
  const std::int64_t size = x.shape[axis];
  const std::int64_t inner = product({x.shape.begin() + static_cast<int>(axis) + 1, x.shape.end()});
  for (std::int64_t index = 0; index * size < std::ssize(x.values); ++index) {
    const auto at = [&](std::int64_t i) -> Number& {
      return x.values[(index / inner * size + i) * inner + index % inner];
    };
    Line line;
    for (std::int64_t i = 0; i < size; ++i) line.push_back(at(i));
    // Along dimension 0, each sequence is normalized separately.
    const Ints bounds = axis == 0 && !x.lod.empty() ? x.lod.back() : Ints{0, size};
    for (std::size_t s = 0; s + 1 < bounds.size(); ++s) {
      Line part(line.begin() + bounds[s], line.begin() + bounds[s + 1]);
      change(part);
      std::ranges::copy(part, line.begin() + bounds[s]);
    }
    for (std::int64_t i = 0; i < size; ++i) at(i) = line[i];
  }
  return x;
}

Array stored(const Array& x) { return mapped(x, x.dtype, std::identity()); }

void to_log_weights(Line& line) {
  Number peak = -inf;
  for (const Number value : line) peak = std::isnan(value) ? value : std::max(peak, value);
  if (peak == -inf) return;
  Number sum = 0;
  for (const Number value : line) sum += std::exp(value - peak);
  for (Number& value : line) value = (value - peak) - std::log(sum);
}

void to_unit_length(Line& line) {
  const Number length = std::sqrt(std::inner_product(line.begin(), line.end(), line.begin(), 0.0L));
  for (Number& value : line) value /= std::max(length, Number{1e-12});
}

void standardize(Line& line) {
  const Number mean = std::reduce(line.begin(), line.end()) / line.size();
  for (Number& value : line) value -= mean;
  const Number variance = std::inner_product(line.begin(), line.end(), line.begin(), 0.0L) / line.size();
  for (Number& value : line) value /= std::sqrt(variance + 1e-5);
}

void divide_by_rms(Line& line) {
  const Number mean_square = std::inner_product(line.begin(), line.end(), line.begin(), 0.0L) / line.size();
  for (Number& value : line) value /= std::sqrt(mean_square + 1e-6);
}

Tolerance within(DType dtype, double ulps, double ulps_of_one) {
  return {.ulps = size_of(dtype) == 2 ? 1 : ulps,
          .absolute = ulps_of_one * ulp_at(dtype == DType::float64 ? dtype : DType::float32, 1)};
}

void check_every_axis(const Array& x) {
  for (int axis = 0; axis < std::ssize(x.shape); ++axis) {
    const auto call = [&](const char* op) {
      return Case{op, {{"x", x}}, {{"axis", axis - axis % 2 * std::ssize(x.shape)}}};
    };
    const Array logarithms = along(x, axis, to_log_weights);
    expect_output(call("log_softmax"), stored(logarithms), within(x.dtype, 4, 8));
    expect_output(call("softmax"), mapped(logarithms, x.dtype, [](Number value) { return std::exp(value); }),
                  within(x.dtype, 32, 0.01));
    expect_output(call("l2_normalize"), stored(along(x, axis, to_unit_length)),
                  within(x.dtype, x.dtype == DType::float64 ? 8 : 1, 0));
    expect_works_in_place(call("l2_normalize"), "x");
  }
}

TEST(Normalizing, MatchesPlainLoopsAlongEveryAxis) {
  Random random(1);
  for (const DType dtype : float_dtypes) {
    for (const Ints& shape : shapes_for(dtype)) check_every_axis(random.array(dtype, shape));
    for (const std::int64_t width : {2, 5, 19}) {
      check_every_axis(random.array(dtype, {100, width}, Values::extreme));
    }
  }
  check_every_axis(random.nested(DType::float32, 2, 3, {2, 5}));
  for (const DType dtype : float_dtypes) check_every_axis(random.ragged(dtype, {3, 0, 40, 3, 1, 300, 3}, 3));
  check_every_axis({DType::float32, {5}, {3, 4, 2, 6, 8}, {{0, 2, 3, 3, 5}}});
  check_every_axis(random.array(DType::float32, {2, 5000}));
  check_every_axis(random.array(DType::float32, {33'001, 2}));
}

TEST(Softmax, RankZeroIsOneElement) {
  const Arguments x{{"x", Array{DType::float32, {}, {7}}}};
  expect_output({"softmax", x}, Array{DType::float32, {}, {1}});
  expect_output({"log_softmax", x, {{"axis", 0}}}, Array{DType::float32, {}, {0}});
  expect_refusal({"softmax", x, {{"axis", 1}}}, StatusCode::invalid_argument, "axis is 1");
}

/// `given` is a bit mask of the optional inputs to pass.
void check_layer_norm(const Array& x, std::int64_t given, Random& random, bool is_rms = false) {
  const std::int64_t width = x.shape.back();
  Case call{is_rms ? "rms_norm" : "layer_norm", {{"x", x}}};
  Array out = x;
  const auto apply = [&](int bit, const char* name, const Ints& shape, Values values, const auto& join) {
    if ((given & bit) == 0) return;
    const Array operand = random.array(x.dtype, shape, values);
    call.inputs[name] = operand;
    for (std::size_t i = 0; i < out.values.size(); ++i) {
      out.values[i] = join(out.values[i], operand.values[i % operand.values.size()]);
    }
  };
  apply(1, "residual", x.shape, Values::ordinary, [&](Number a, Number b) {
    return stored_as(x.dtype == DType::float64 ? x.dtype : DType::float32, a + b);
  });
  out = along(out, x.shape.size() - 1, is_rms ? divide_by_rms : standardize);
  apply(2, "scale", {width}, Values::ordinary, std::multiplies());
  apply(4, "bias", {width}, Values::ordinary, std::plus());
  expect_output(call, stored(out), within(x.dtype, 8, x.dtype == DType::float64 ? 100 : 12));
  expect_works_in_place(call, "x");
  if ((given & 1) != 0) expect_works_in_place(call, "residual");
}

TEST(LayerNorm, MatchesPlainLoopsAtEveryWidth) {
  Random random(2);
  for (const std::int64_t width : sweep_widths) {
    check_layer_norm(random.ragged(DType::float32, {3, 0, 6}, width), width % 8, random);
  }
  for (const DType dtype : float_dtypes) {
    for (int given = 0; given < 8; ++given) check_layer_norm(random.array(dtype, {2, 3, 37}), given, random);
  }
  check_layer_norm(random.array(DType::float32, large_shape), 7, random);
  check_layer_norm(random.array(DType::float32, {0, 5}), 7, random);
}

TEST(RmsNorm, MatchesPlainLoopsAtEveryWidthAndMagnitude) {
  Random random(5);
  for (const std::int64_t width : sweep_widths) {
    check_layer_norm(random.ragged(DType::float32, {3, 0, 6}, width), width % 4, random, true);
  }
  for (const DType dtype : float_dtypes) {
    for (int given = 0; given < 4; ++given) {
      check_layer_norm(random.array(dtype, {2, 3, 37}), given, random, true);
    }
    for (const std::int64_t width : {3, 40}) {
      check_layer_norm(random.array(dtype, {50, width}, Values::extreme), 0, random, true);
    }
  }
  check_layer_norm(random.array(DType::float32, large_shape), 3, random, true);
}

TEST(LayerNorm, SurvivesALargeMeanAndKeepsNanInItsRow) {
  Random random(3);
  for (const DType dtype : {DType::float32, DType::float64}) {
    Array x =
        mapped(random.array(dtype, {5, 64}, Values::small), dtype, [](Number value) { return value + 1e7; });
    x.values[70] = nan;
    x.values[130] = inf;
    check_layer_norm(x, 0, random);
  }
}

TEST(LayerNorm, EachRowOfABatchGetsSumsThatSuitIt) {
  Random random(4);
  for (const std::int64_t width : {32, 45, 1024, 5000}) {
    Array x{DType::float32, {0, width}};
    // The means lie on both sides of the point where float32 sums stop being accurate enough.
    for (const auto& [mean, size] : {std::pair<Number, Number>(0, 1),
                                     {0.5, 1},
                                     {1, 1},
                                     {1.5, 1},
                                     {4, 1},
                                     {1e4, 1},
                                     {0, 1e11},
                                     {0, 1e19},
                                     {0, 1e37},
                                     {0, 1e-11},
                                     {0, 1e-25},
                                     {7, 0}}) {
      for (const Number value : random.array(DType::float32, {width}).values) {
        x.values.push_back(stored_as(DType::float32, mean + size * std::sin(1000 * value)));
      }
      ++x.shape[0];
    }
    check_layer_norm(x, 0, random);
  }
}

TEST(LayerNorm, KeepsHugeAndTinyRowsInRange) {
  const Number root = std::numbers::sqrt2_v<Number>;
  for (const DType dtype : {DType::float32, DType::bfloat16, DType::float64}) {
    const Array expected = stored({dtype, {3}, {root, -root / 2, -root / 2}});
    const auto call = [&](Number size, double epsilon) {
      return Case{"layer_norm", {{"x", Array{dtype, {3}, {size, -size, -size}}}}, {{"epsilon", epsilon}}};
    };
    expect_output(call(highest(dtype), 1e-5), expected, within(dtype, 4, 0));
    expect_output(call(ulp_at(dtype, 0), 0), expected, within(dtype, 4, 0));
    expect_output({"layer_norm", {{"x", Array{dtype, {2}, {highest(dtype), highest(dtype)}}}}},
                  Array{dtype, {2}, {0, 0}}, either_zero);
  }
  const Array tiny = stored({DType::float64, {2}, {1e-200L, -1e-200L}});
  expect_output({"layer_norm", {{"x", tiny}}}, stored(along(tiny, 0, standardize)), {.ulps = 4});
}

TEST(Norms, ARowGivesTheSameBitsInAnyBatch) {
  for (const char* op : {"layer_norm", "l2_normalize", "softmax"}) {
    for (const std::int64_t width : {5, 101}) {
      expect_independent_sequences({op, {{"x", Random(4).ragged(DType::float32, {3, 0, 1, 9}, width)}}});
    }
  }
}

TEST(Norms, RefuseOtherShapesAndABadEpsilon) {
  const Array x{DType::float32, {1, 2}, {1, 2}};
  const Array three{DType::float32, {3}, {1, 2, 3}};
  for (const std::string name : {"scale", "bias", "residual"}) {
    expect_refusal({"layer_norm", {{"x", x}, {name, three}}}, StatusCode::invalid_shape,
                   name + " has shape [3]");
  }
  for (const char* op : {"layer_norm", "l2_normalize"}) {
    for (const double epsilon : {-1.0, std::nan("")}) {
      expect_refusal({op, {{"x", x}}, {{"epsilon", epsilon}}}, StatusCode::invalid_argument, "epsilon is");
    }
  }
}

}  // namespace
}  // namespace raglan::test
