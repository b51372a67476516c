// What the layers promise in `int8` and `bfloat16`. tests/isas/ checks the kernels' exact arithmetic.
#include "tests/layers/fixture.h"
#include "tests/support/pools.h"

namespace raglan::test {
namespace {

/// The length of the difference, as a share of the length of `exact`.
double relative_error(const Array& found, const Array& exact) {
  Number difference = 0;
  Number length = 0;
  for (std::size_t i = 0; i < exact.values.size(); ++i) {
    difference += std::pow(found.values.at(i) - exact.values[i], 2);
    length += std::pow(exact.values[i], 2);
  }
  return static_cast<double>(std::sqrt(difference / length));
}

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest adds a parameter to a fixture in this way.
class LowPrecision : public LayerTest, public testing::WithParamInterface<Precision> {
 protected:
  [[nodiscard]] static Linear linear(const Array& w, LinearOptions options = {},
                                     Precision precision = GetParam()) {
    options.precision = precision;
    return *Linear::make(tensor_of(w), WeightOrder::in_out, options);
  }

  /// The error must be small, and yet large enough to show that the precision was used. The errors of several
  /// `products` are independent, so their squares add up.
  static void expect_close(const Array& found, const Array& exact, double products = 1) {
    const double limit = (GetParam() == Precision::int8 ? 0.03 : 0.006) * std::sqrt(products);
    EXPECT_LT(relative_error(found, exact), limit);
    EXPECT_GT(relative_error(found, exact), limit / 100);
  }

  template <class Layer>
  void check_recurrent(const Stacked& stack, RecurrentOptions options = {}) {
    const NamedTensors weights = state_dict(stack, stack.random_weights(random));
    const Tensor x = tensor_of(random.ragged(DType::float32, {40, 0, 9, 1, 25}, stack.input));
    const auto exact = *(*Layer::make(weights, options))(x);
    options.precision = GetParam();
    const Layer layer = *Layer::make(weights, options);
    EXPECT_EQ(layer.precision(), GetParam());
    const auto found = *layer(x, {}, with_threads(1));
    const auto products = static_cast<double>(2 * stack.layers);
    expect_close(read(found.out), read(exact.out), products);
    expect_close(read(found.h_n), read(exact.h_n), products);
    EXPECT_TRUE(matches(read(layer(x, {}, with_threads(3))->out), read(found.out)));
    // Alone, a sequence's steps are split among the threads.
    const auto first_sequence = [](const Tensor& rows) {
      return *slice(*rows.with_lod({}), 0, {.end = 40})->with_lod(*Lod::from_lengths({{40}}));
    };
    EXPECT_TRUE(
        matches(read(layer(first_sequence(x), {}, with_threads(3))->out), read(first_sequence(found.out))));
  }
};

INSTANTIATE_TEST_SUITE_P(Each, LowPrecision, testing::Values(Precision::int8, Precision::bfloat16),
                         [](const auto& test) { return std::string(test.param.name()); });

TEST_P(LowPrecision, LinearIsCloseForAnyShapeDtypeAndOrder) {
  for (const auto& [depth, width] : {std::pair(3, 200), {129, 17}, {530, 277}, {9000, 5}}) {
    for (const DType dtype : {DType::float32, DType::float16}) {
      const Array w = weights_for(random, {depth, width}, depth, dtype);
      const Tensor x = tensor_of(random.ragged(dtype, {0, 13}, depth));
      const Linear layer = linear(w);
      EXPECT_EQ(layer.precision(), GetParam());
      EXPECT_EQ(layer(x)->spec(), *linear(w, {}, Precision::float32).spec(x));
      expect_close(read(*layer(x)), read(*linear(w, {}, Precision::float32)(x)));
      const Linear out_in =
          *Linear::make(*transpose(tensor_of(w), {1, 0}), WeightOrder::out_in, {.precision = GetParam()});
      EXPECT_TRUE(matches(read(*out_in(x)), read(*layer(x))));
    }
  }
}

TEST_P(LowPrecision, EmptyOperandsGiveTheBias) {
  const Array bias{.shape = {1, 2}, .values = {5, -7}};
  for (const std::int64_t depth : {0, 9}) {
    const Linear layer = linear(random.array(DType::float32, {depth, 2}), {.bias = tensor_of(bias)});
    EXPECT_TRUE(matches(read(*layer(*full({1, depth}, 0.0))), bias));
    EXPECT_EQ(layer(*full({0, depth}, 0.0))->shape(), Shape({0, 2}));
  }
  EXPECT_EQ(linear(random.array(DType::float32, {4, 0}))(*full({3, 4}, 1.0))->shape(), Shape({3, 0}));
}

TEST_P(LowPrecision, ARowHasTheSameBitsInAnyBatchAndOnAnyThreads) {
  const Linear layer = linear(weights_for(random, {200, 300}, 200), {.act = Activation::gelu});
  const Tensor x = tensor_of(random.array(DType::float32, {500, 200}));
  const Tensor all = *layer(x, with_threads(1));
  for (const auto& [start, end] : {std::pair(0, 500), {7, 8}, {100, 111}, {301, 390}}) {
    EXPECT_TRUE(matches(read(*layer(*slice(x, 0, {.start = start, .end = end}), with_threads(3))),
                        read(*slice(all, 0, {.start = start, .end = end}))));
  }
}

TEST_P(LowPrecision, AGatedLayerIsTheProductOfItsHalves) {
  for (const auto& [depth, width] : {std::pair<std::int64_t, std::int64_t>(200, 37), {64, 600}, {4200, 16}}) {
    const Array w = weights_for(random, {depth, 2 * width}, depth);
    const Tensor bias = tensor_of(random.array(DType::float32, {2 * width}));
    const Tensor x = tensor_of(random.array(DType::float32, {60, depth}));
    const Tensor sums = *linear(w, {.bias = bias})(x);
    const Tensor expected =
        *elementwise_mul(*silu(*slice(sums, 1, {.end = width})), *slice(sums, 1, {.start = width}));
    const Linear gated = linear(w, {.bias = bias, .act = Activation::silu, .gated = true});
    EXPECT_TRUE(matches(read(*gated(x, with_threads(3))), read(expected), {.ulps = 32, .absolute = 1e-6}));
  }
}

TEST_P(LowPrecision, ANanSpoilsOnlyItsOwnRowOrColumn) {
  // An activation must not turn what is left of an infinity into a plausible number.
  const std::vector<Number> bad =
      GetParam() == Precision::int8 ? std::vector{nan, inf, -inf} : std::vector{nan};
  for (const Activation act : {Activation::identity, Activation::relu, Activation::tanh, Activation::gelu}) {
    for (const Number value : bad) {
      Array w = weights_for(random, {130, 20}, 130);
      Array x = random.array(DType::float32, {5, 130});
      for (std::size_t k = 0; k < 130; ++k) w.values[k * 20 + 7] = 0;
      Array expected = read(*linear(w, {.act = act})(tensor_of(x)));
      x.values[2 * 130 + 129] = w.values[7] = value;
      for (std::size_t i = 0; i < expected.values.size(); ++i) {
        if (i / 20 == 2 || i % 20 == 7) expected.values[i] = nan;
      }
      EXPECT_TRUE(matches(read(*linear(w, {.act = act})(tensor_of(x))), expected));
    }
  }
}

TEST_P(LowPrecision, HugeTinyAndUnevenRowsAreAsAccurate) {
  const Array w = weights_for(random, {256, 64}, 256);
  const Array x = random.array(DType::float32, {8, 256});
  const auto times = [](const Array& array, Number factor) {
    return mapped(array, DType::float32, [&](Number value) { return value * factor; });
  };
  const auto check = [](const Array& rows, const Array& weights) {
    expect_close(read(*linear(weights)(tensor_of(rows))),
                 read(*linear(weights, {}, Precision::float32)(tensor_of(rows))));
  };
  const Array unit = mapped(x, DType::float32, [](Number value) { return std::tanh(value); });
  check(times(unit, 3e38L), times(w, 1e-20L));
  check(times(unit, 1e-30L), times(w, 1e20L));
  check(mapped(unit, DType::float32, [](Number value) { return 100 + value; }), w);
  Array with_outlier = unit;
  with_outlier.values[5] = 1000;
  check(with_outlier, w);
}

TEST_P(LowPrecision, FeaturesMayHaveVeryDifferentUnits) {
  Array w = weights_for(random, {61, 40}, 61);
  Array x = random.array(DType::float32, {30, 61});
  const auto unit_of = [](std::size_t feature) {
    return std::ldexp(1.0L, static_cast<int>(feature / 2) - 15);
  };
  for (std::size_t i = 0; i < x.values.size(); ++i) x.values[i] *= unit_of(i % 61);
  for (std::size_t i = 0; i < w.values.size(); ++i) w.values[i] /= unit_of(i / 40);
  // The channels' factors cancel the units to within 4 times, so the error is at most 4 times its usual 1.5%.
  const Tensor rows = tensor_of(x);
  EXPECT_LT(relative_error(read(*linear(w)(rows)), read(*linear(w, {}, Precision::float32)(rows))), 0.06);
}

TEST_P(LowPrecision, ASmallColumnIsAsAccurateAsALargeOne) {
  Array w = weights_for(random, {200, 40}, 200);
  for (std::size_t i = 0; i < w.values.size(); ++i) {
    // Half of the columns are huge, and read only half of the input.
    if (i % 40 >= 20) w.values[i] *= i / 40 < 100 ? 0x1p20 : 0;
  }
  const Tensor x = tensor_of(random.array(DType::float32, {30, 200}));
  const auto small_columns = [&](const Linear& layer) { return read(*slice(*layer(x), 1, {.end = 20})); };
  expect_close(small_columns(linear(w)), small_columns(linear(w, {}, Precision::float32)));
}

TEST_P(LowPrecision, RecurrentLayersAreCloseAndKeepTheirBits) {
  check_recurrent<LSTM>({.op = "lstm", .input = 20, .hidden = 70, .layers = 2, .bidirectional = true});
  check_recurrent<LSTM>({.op = "lstm", .input = 130, .hidden = 520, .bias = false, .projection = 150});
  check_recurrent<GRU>({.op = "gru", .input = 33, .hidden = 450});
  check_recurrent<GRU>({.op = "gru", .hidden = 40, .linear_before_reset = false},
                       {.linear_before_reset = false});
  check_recurrent<RNN>({.op = "rnn", .hidden = 30, .layers = 2});
}

TEST_P(LowPrecision, RefusalsNameThePrecision) {
  const std::string name(GetParam().name());
  const Tensor w = tensor_of(random.array(DType::float32, {4, 4}));
  EXPECT_TRUE(
      refused(Linear::make(*cast(w, DType::float64), WeightOrder::in_out, {.precision = GetParam()}).status(),
              StatusCode::invalid_dtype, "the precision " + name + " does not take float64"));
  EXPECT_EQ(*Precision::named(name), GetParam());
  EXPECT_TRUE(refused(Precision::named("int4").status(), StatusCode::invalid_argument, "int4"));
  if (!tests_gpu()) return;
  for (const Status& status :
       {Linear::make(w, WeightOrder::in_out, {.precision = GetParam()}, on).status(),
        RNN::from_list({w, w}, {.bias = false, .precision = GetParam()}, on).status()}) {
    EXPECT_TRUE(refused(status, StatusCode::unsupported, "the precision " + name + " runs only on the CPU"));
  }
}

}  // namespace
}  // namespace raglan::test
