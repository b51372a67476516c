#include <cmath>

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

Case making(const Initializer& initializer, const Ints& shape, DType dtype = DType::float32) {
  return {
      "initialize", {}, {{"initializer", initializer}, {"shape", list_of(shape)}, {"dtype", name(dtype)}}};
}

Case named(const std::string& parameter, const Initializer& initializer, const Ints& shape = {1}) {
  Case call = making(initializer, shape);
  call.attrs.emplace("name", parameter);
  return call;
}

Array one_value(Number value) { return {DType::float32, {1}, {value}}; }

TEST(Initializers, ConstantsTakeEveryDtype) {
  Random random(1);
  for (const DType dtype : all_dtypes) {
    for (const Ints& shape : small_shapes) {
      const Array values = random.array(dtype, shape, Values::extreme);
      const auto filled = [&](Number value) { return mapped(values, dtype, [&](Number) { return value; }); };
      init::Numbers numbers{shape, {}};
      for (const Number value : values.values) numbers.values.push_back(scalar_of(dtype, value));
      Case from_input = making(init::Constant{}, shape, dtype);
      from_input.inputs = {{"value", values}};

      expect_output(making(init::Zero{}, shape, dtype), filled(0));
      expect_output(making(init::One{}, shape, dtype), filled(1));
      expect_output(making(init::Constant{scalar_of(dtype, highest(dtype))}, shape, dtype),
                    filled(highest(dtype)));
      expect_output(making(init::Constant{tensor_of({dtype, {}, {lowest(dtype)}})}, shape, dtype),
                    filled(lowest(dtype)));
      expect_output(making(init::Constant{numbers}, shape, dtype), values);
      expect_output(from_input, values);
      expect_output({"full", {}, {{"shape", list_of(shape)}, {"value", 1}, {"dtype", name(dtype)}}},
                    filled(1));
    }
  }
}

TEST(Initializers, BilinearMatchesPlainLoops) {
  for (const DType dtype : float_dtypes) {
    for (const Ints& shape :
         {Ints{1, 1, 1, 1}, {2, 3, 2, 3}, {1, 2, 7, 4}, {3, 1, 6, 17}, {0, 1, 2, 2}, {1, 2, 300, 131}}) {
      const auto tent = [](Number i, Number size) {
        return 1 - std::abs(i - (size - 1) / 2) / std::ceil(size / 2);
      };
      const Number reach = std::ceil(shape[3] / 2.0L);
      const auto mxnet_tent = [&](Number i) {
        return 1 - std::abs(i / reach - (2 * reach - 1 - std::fmod(reach, 2)) / (2 * reach));
      };
      Array symmetric{dtype, shape};
      Array mxnet{dtype, shape};
      for (std::int64_t i = 0; i < product(shape); ++i) {
        const std::int64_t y = i / shape[3] % shape[2];
        symmetric.values.push_back(stored_as(dtype, tent(y, shape[2]) * tent(i % shape[3], shape[3])));
        mxnet.values.push_back(stored_as(dtype, mxnet_tent(y) * mxnet_tent(i % shape[3])));
      }
      expect_output(making(init::Bilinear{}, shape, dtype), symmetric, {.ulps = 1, .absolute = 1e-15L});
      expect_output(making(init::Bilinear{.mxnet_compatible = true}, shape, dtype), mxnet,
                    {.ulps = 1, .absolute = 1e-15L});
    }
  }
}

TEST(Initializers, LstmBiasSetsTheSecondQuarter) {
  for (const DType dtype : float_dtypes) {
    expect_output(making(init::LstmBias{2.5}, {8}, dtype), Array{dtype, {8}, {0, 0, 2.5, 2.5, 0, 0, 0, 0}});
  }
}

TEST(Initializers, TheSuffixRuleDecidesByName) {
  const init::Constant three{3};
  expect_output(named("fc1weight", three), one_value(3));
  for (const char* parameter :
       {"a_bias", "beta", "x_min", "b_moving_mean", "b_moving_inv_var", "b_moving_avg"}) {
    expect_output(named(parameter, init::Bilinear{}), one_value(0));
  }
  for (const char* parameter : {"bn_gamma", "softmax", "b_moving_var"}) {
    expect_output(named(parameter, three), one_value(1));
  }
  for (const char* parameter : {"", "fc_Weight", "weight_ih"}) {
    expect_refusal(named(parameter, three), StatusCode::invalid_argument, "no known suffix");
  }
}

TEST(Initializers, MixedTakesTheFirstPatternThatMatchesTheStart) {
  const init::Mixed mixed{{"embed", "(?!dec).*_out_", "(a*)*b", ".*"},
                          {init::Constant{2}, init::Constant{3}, init::Constant{4}, init::Constant{5}}};
  expect_output(named("embedding_out_weight", mixed), one_value(2));
  expect_output(named("enc_out_weight", mixed), one_value(3));
  expect_output(named("dec_out_embed_weight", mixed), one_value(5));
  expect_output(named(std::string(507, 'a').replace(500, 7, "_weight"), mixed), one_value(5));
  expect_output(named("embed_bias", mixed), one_value(0));
  expect_refusal(making(mixed, {1}), StatusCode::invalid_argument, "name is missing");
  expect_refusal(named("weight", init::Mixed{}), StatusCode::invalid_argument, "no pattern matches");
  expect_refusal(named("weight", init::Mixed{{".*", "("}, {mixed, mixed}}), StatusCode::invalid_argument,
                 "\"(\" is broken");
}

TEST(Initializers, MixedTakesOrdinaryPatternsAndNamesItsLimits) {
  const auto matching = [](const std::string& pattern) {
    return named("a.12_weight", init::Mixed{{pattern}, {init::One{}}});
  };
  for (const char* pattern :
       {R"(\w{1,40}\.\d{1,40}[{^\]]{0,9})", "(?!.*bias)(?!.*gamma)(?![^a]).*", R"(^(?=a)a\b)"}) {
    expect_output(matching(pattern), one_value(1));
  }
  // Anchors and word boundaries inside a lookahead are evaluated against the whole name.
  for (const char* pattern : {R"(a\.(?=\b12))", R"(a\.1(?=\B2))", "a(?!^)", "(?=^a(?!a))"}) {
    expect_output(matching(pattern), one_value(1));
  }
  for (const char* pattern : {R"(.*(?=\bweight))", "a(?=^)", "(?=a(?!.))"}) {
    expect_refusal(matching(pattern), StatusCode::invalid_argument, "no pattern matches");
  }
  expect_refusal(named(std::string(512, 'a'), init::Mixed{{"(?=.*(?=.*(?=.*(?=.*b))))"}, {init::One{}}}),
                 StatusCode::unsupported, "takes too long");
  expect_refusal(named("a\nb", init::Mixed{{"a$"}, {init::One{}}}), StatusCode::invalid_argument,
                 "line break");
  expect_output(matching("[a,1234567890]"), one_value(1));
  const std::vector<std::pair<std::string, std::string>> limits{
      {"(a{200}){1,200}", "too many parts"},
      {"(){1000}", "too many parts"},
      {"a{999999999}", "too many parts"},
      {R"((a)\1)", "back-reference"},
      {R"((a)+\9999999999999999999999)", "over 9 digits"},
      {"a{4294967297}", "over 9 digits"},
      {std::string(257, 'a'), "256 bytes"}};
  for (const auto& [pattern, words] : limits) {
    expect_refusal(matching(pattern), StatusCode::unsupported, words);
  }
}

TEST(Initializers, LoadComesAheadOfTheSuffixRule) {
  init::Load load{{{"arg:fc_bias", tensor_of(one_value(7))}, {"aux:table", tensor_of(one_value(8))}}};
  expect_output(named("fc_bias", load), one_value(7));
  expect_output(named("table", load), one_value(8));
  expect_refusal(named("table", load, {1, 1}), StatusCode::invalid_shape,
                 "\"table\" has shape [1], expected [1, 1]");
  expect_refusal(named("new_weight", load), StatusCode::invalid_argument, "no default_init");
  load.default_init = init::Constant{9};
  expect_output(named("new_weight", load), one_value(9));
  expect_output(named("new_gamma", load), one_value(1));
}

TEST(Initializers, FusedRnnFillsEachGateApartAndThenTheBiases) {
  std::string calls;
  const init::Custom fan_in{[&](Tensor& matrix, const init::FillOptions& options, const Context& context) {
    calls += options.name.value_or("") + to_string(matrix.shape()) + " ";
    return fill_into(matrix, matrix, matrix.shape()[1], context);
  }};
  ASSERT_EQ(initialize(init::FusedRnn{fan_in, 2, 1, RnnMode::gru}, {54}).status().message(), "ok");
  EXPECT_EQ(calls,
            "l0_i2h_r_weight[2, 5] l0_i2h_z_weight[2, 5] l0_i2h_o_weight[2, 5] l0_h2h_r_weight[2, 2] "
            "l0_h2h_z_weight[2, 2] l0_h2h_o_weight[2, 2] ");

  Array expected{DType::float32, {0}};
  for (const int columns : {3, 2, 3, 2, 4, 2, 4, 2}) {
    expected.values.insert(expected.values.end(), 8UL * columns, columns);
  }
  for (int bias = 0; bias < 8; ++bias) {
    expected.values.insert(expected.values.end(), {0, 0, 1.5, 1.5, 0, 0, 0, 0});
  }
  expected.shape = {std::ssize(expected.values)};
  const init::FusedRnn lstm{fan_in, 2, 2, RnnMode::lstm, true, 1.5};
  expect_output(making(lstm, expected.shape), expected);
  expect_refusal(making(lstm, {expected.rows() + 1}), StatusCode::invalid_shape,
                 "a length of 192 and 16 more for each input");

  const Array drawn = output_of(making(init::FusedRnn{init::Xavier{}, 1, 1, RnnMode::rnn_tanh}, {4}));
  EXPECT_NE(drawn.values[0], drawn.values[1]);
}

TEST(Initializers, FillWorksInPlaceOnAViewAndKeepsTheLod) {
  const Tensor x = *Tensor::from_sequences<double>({{1, 2}, {3, 4}}, {2});
  Tensor column = *slice(x, 1, {.start = 1});
  ASSERT_TRUE(init::fill(column, init::Xavier{}, {.name = "gamma"}).ok());
  EXPECT_EQ(column.lod(), x.lod());
  Tensor all = x;
  ASSERT_TRUE(init::fill(all, init::Constant{*transpose(x, {1, 0})}).ok());
  EXPECT_EQ(read(x).values, (std::vector<Number>{1, 3, 1, 1}));
}

TEST(Initializers, AFailingCustomOneLeavesTheTensorAlone) {
  const init::Custom failing{[](Tensor& tensor, const init::FillOptions&, const Context& context) -> Status {
    fill_into(tensor, tensor, 1, context).throw_if_error();
    return {StatusCode::unsupported, "not today"};
  }};
  const init::Custom throwing{
      [](Tensor&, const init::FillOptions&, const Context&) -> Status { throw std::runtime_error("oops"); }};
  expect_refusal(making(failing, {4}), StatusCode::unsupported, "custom: not today");
  expect_refusal(making(init::FusedRnn{throwing, 1, 1, RnnMode::rnn_relu}, {4}), StatusCode::internal,
                 "oops");
  expect_refusal(making(init::Custom{}, {4}), StatusCode::invalid_argument, "fill is empty");
}

TEST(Initializers, RefuseOptionsThatCannotWork) {
  const std::vector<std::pair<Initializer, std::string>> broken{
      {init::Uniform{HUGE_VAL}, "scale is inf"},
      {init::Uniform{1e5}, "too large for float16"},
      {init::Normal{0}, "sigma is 0"},
      {init::Xavier{.magnitude = -1}, "magnitude is -1"},
      {init::TruncatedNormal{.low = 1}, "low is 1 and high is 0.02"},
      {init::TruncatedNormal{0, 1, 1.0001, 1.0002}, "float16 has no value"},
      {init::Mixed{{".*"}, {init::Normal{-1}}}, "mixed: normal: sigma is -1"},
      {init::FusedRnn{init::One{}, 0, 1, RnnMode::gru}, "num_hidden is 0"}};
  for (const auto& [initializer, words] : broken) {
    expect_refusal(making(initializer, {2, 2}, DType::float16), StatusCode::invalid_argument, words);
  }
  expect_refusal(making(init::Orthogonal{}, {2}), StatusCode::invalid_shape, "rank 1, expected 2 to 9");
  expect_refusal(making(init::LstmBias{}, {4}, DType::int32), StatusCode::invalid_dtype, "dtype is int32");
}

}  // namespace
}  // namespace raglan::test
