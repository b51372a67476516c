#include "tests/layers/fixture.h"

namespace raglan::test {
namespace {

using LinearLayer = LayerTest;

TEST_F(LinearLayer, GivesTheBitsOfFcInEitherOrder) {
  for (const DType dtype : float_dtypes) {
    for (const auto& [depth, width] : {std::pair(40, 64), {530, 277}, {0, 3}}) {
      const Array w = weights_for(random, {depth, width}, depth, dtype);
      const Array bias = random.array(dtype, {width});
      const std::size_t act = random.between(0, 3);
      const LinearOptions options{.bias = tensor_of(bias), .act = static_cast<Activation>(act)};
      const Linear in_out = *Linear::make(tensor_of(w), WeightOrder::in_out, options, on);
      const Linear out_in = *Linear::make(*transpose(tensor_of(w), {1, 0}), WeightOrder::out_in, options, on);
      EXPECT_EQ(std::pair(out_in.input_size(), out_in.output_size()),
                (std::pair<std::int64_t, std::int64_t>(depth, width)));
      for (const std::int64_t rows : {0, 1, 2, 3, 7, 12, 40}) {
        const Array x = random.ragged(dtype, {0, rows}, depth);
        const Array expected =
            output_of({"fc", {{"x", x}, {"w", w}, {"bias", bias}}, {{"act", activation_names.at(act)}}});
        EXPECT_TRUE(matches(read(*in_out(there(x), on)), expected));
        Tensor out = *Tensor::empty(*out_in.spec(there(x)), on);
        ASSERT_TRUE(out_in.into(out, there(x), on).ok());
        EXPECT_TRUE(matches(read(out), expected));
      }
    }
  }
}

TEST_F(LinearLayer, AGatedOneGivesTheBitsOfFc) {
  for (const auto& [depth, width] : {std::pair(40, 64), {530, 21}, {7, 600}, {0, 3}, {3, 0}}) {
    const Array w = weights_for(random, {depth, 2 * std::int64_t{width}}, depth);
    const Array bias = random.array(DType::float32, {2 * std::int64_t{width}});
    const Array x = random.array(DType::float32, {13, depth});
    const Linear layer = *Linear::make(*transpose(tensor_of(w), {1, 0}), WeightOrder::out_in,
                                       {.bias = tensor_of(bias), .act = Activation::silu, .gated = true}, on);
    EXPECT_EQ(layer.output_size(), width);
    EXPECT_TRUE(
        matches(read(*layer(there(x), on)),
                output_of({"fc", {{"x", x}, {"w", w}, {"bias", bias}}, {{"act", "silu"}, {"gated", true}}})));
  }
  EXPECT_TRUE(refused(Linear::make(*full({2, 3}, 1.0), WeightOrder::in_out, {.gated = true}, on).status(),
                      StatusCode::invalid_shape, "two equal halves"));
}

TEST_F(LinearLayer, WorksOnTheLastDimensionAndKeepsNoReference) {
  const Tensor w = *Tensor::from_values({1.0F, 10.0F}, {2, 1});
  const Tensor bias = *Tensor::from_values({100.0F}, {1});
  const Linear layer = *Linear::make(w, WeightOrder::in_out, {.bias = bias}, on);
  for (const Tensor& given : {w, bias}) std::ranges::fill(*given.mutable_values<float>(), 0.0F);
  EXPECT_TRUE(
      matches(read(*layer(there({.shape = {2}, .values = {1, 2}}), on)), {.shape = {1}, .values = {121}}));
  EXPECT_TRUE(matches(read(*layer(there({.shape = {2, 1, 2}, .values = {1, 2, 3, 4}}), on)),
                      {.shape = {2, 1, 1}, .values = {121, 143}}));
}

TEST_F(LinearLayer, RefusalsNameTheCause) {
  const Tensor w = tensor_of(random.array(DType::float32, {2, 3}));
  EXPECT_TRUE(refused(Linear::make(w, WeightOrder::out_in, {.bias = *slice(w, 0, {.end = 1})}, on).status(),
                      StatusCode::invalid_shape, "Linear: bias has shape [1, 3], expected [2]"));
  EXPECT_TRUE(refused(Linear::make(*cast(w, DType::int32), WeightOrder::in_out, {}, on).status(),
                      StatusCode::invalid_dtype, "weight has dtype int32"));

  const Linear layer = *Linear::make(*slice(w, 1, {.end = 2}), WeightOrder::in_out, {}, on);
  EXPECT_TRUE(refused(layer(*w.to_device(on), on).status(), StatusCode::invalid_shape,
                      "expected a last dimension of 2"));
  EXPECT_TRUE(refused(layer(there(random.array(DType::float64, {2})), on).status(), StatusCode::invalid_dtype,
                      "cast it"));
  Tensor x = there(random.array(DType::float32, {4, 2}));
  EXPECT_TRUE(refused(layer.into(x, x, on), StatusCode::overlap, "overlaps"));
}

}  // namespace
}  // namespace raglan::test
