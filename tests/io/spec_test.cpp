#include <raglan/initializer_spec.h>

#include "tests/support/expect.h"

namespace raglan::test {
namespace {

std::string reprinted(const std::string& spec) { return *init::to_spec(*init::from_spec(spec)); }

TEST(Spec, WhatMxnetDumpsComesBackAsItWas) {
  for (
      const char* spec :
      {R"(["zero", {}])", R"(["uniform", {"scale": 0.07}])", R"(["lstmbias", {"forget_bias": 1.0}])",
       R"(["constant", {"value": [[9007199254740993, -0.0], [NaN, -Infinity]]}])",
       R"(["xavier", {"rnd_type": "gaussian", "factor_type": "in", "magnitude": 2.34}])",
       R"(["msraprelu", {"factor_type": "avg", "slope": 0.25}])",
       R"(["orthogonal", {"scale": 1.414, "rand_type": "normal"}])",
       R"(["truncatednormal", {"mean": 0.0, "sigma": 1e-08, "high": Infinity}])",
       R"(["mixed", {"patterns": ["NaN\\.\""], "initializers": [["one", {}]]}])",
       R"(["fusedrnn", {"init": "[\"one\", {}]", "num_hidden": 2, "num_layers": 1, "mode": "gru", "bidirectional": true, "forget_bias": 1.0}])"}) {
    EXPECT_EQ(reprinted(spec), spec);
  }
}

TEST(Spec, GivesTypedValues) {
  EXPECT_EQ(reprinted(" Zeros\n"), R"(["zero", {}])");
  const Initializer parsed = *init::from_spec(R"(["XAVIER", {"factor_type": "out"}])");
  ASSERT_NE(parsed.get_if<init::Xavier>(), nullptr);
  EXPECT_EQ(parsed.get_if<init::Xavier>()->factor_type, FactorType::out);
  EXPECT_EQ(parsed.get_if<init::Xavier>()->magnitude, 3);
  EXPECT_EQ(parsed.get_if<init::Uniform>(), nullptr);
  EXPECT_EQ(*init::to_spec(init::Constant{*Tensor::from_values({1, 2}, {2, 1})}),
            R"(["constant", {"value": [[1], [2]]}])");
  EXPECT_TRUE(refused(init::to_spec(init::Load{}).status(), StatusCode::unsupported, "load has no spec"));
}

TEST(Spec, RefusalsNameTheCause) {
  std::string nested = R"("one")";
  for (int depth = 0; depth < 8; ++depth) {
    nested = R"(["mixed", {"patterns": [""], "initializers": [)" + nested + "]}]";
  }
  const std::vector<std::pair<std::string, std::string>> broken{
      {"", "unknown initializer"},
      {"xaveir", "did you mean xavier?"},
      {"[", "not JSON"},
      {"[1]", "not of the form"},
      {R"(["normal", NaN])", "not of the form"},
      {std::string(1'000'000, '['), "nests"},
      {nested, "nest more than 8"},
      {R"(["normal", {"Sigma": 1}])", "did you mean sigma?"},
      {R"(["normal", {"sigma": "1"}])", "sigma is a JSON string"},
      {R"(["normal", {"sigma": NaN}])", "sigma is nan"},
      {R"(["xavier", {"rnd_type": "Gaussian"}])", "uniform, gaussian"},
      {R"(["bilinear", {"mxnet_compatible": 1}])", "true or false"},
      {R"(["constant", {"value": [[1], 2]}])", "differ in length or depth"},
      {R"(["fusedrnn", {"init": "one"}])", "num_hidden is missing"},
      {"load", "no spec"}};
  for (const auto& [spec, words] : broken) {
    const Status status = init::from_spec(spec).status();
    EXPECT_NE(status.message().find(words), std::string::npos) << status;
  }
}

TEST(Spec, OfCountlessEmptyListsIsRefused) {
  const init::Constant nothing{*Tensor::empty(DType::float32, {std::int64_t{1} << 40, 0})};
  EXPECT_EQ(init::to_spec(nothing).status().code(), StatusCode::too_large);
}

}  // namespace
}  // namespace raglan::test
