#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

Array filled(DType dtype, const Ints& shape, Number value) {
  return {dtype, shape, std::vector(product(shape), value)};
}

Case filling(DType dtype, const Ints& shape, Scalar value) {
  return {"fill_constant", {}, {{"shape", list_of(shape)}, {"dtype", name(dtype)}, {"value", value}}};
}

TEST(Fill, MatchesPlainLoops) {
  Random random(1);
  for (const DType dtype : all_dtypes) {
    for (const Ints& shape : shapes_for(dtype)) {
      const Number value = random.value(dtype, Values::extreme);
      expect_output(filling(dtype, shape, scalar_of(dtype, value)), filled(dtype, shape, value));

      Array x = random.array(dtype, shape);
      x.lod = {{0, 0, shape[0]}};
      const Case call{"fill", {{"x", x}}, {{"value", scalar_of(dtype, value)}}};
      expect_output(call, mapped(x, dtype, [&](Number) { return value; }));
      expect_works_in_place(call, "x");
    }
  }
}

TEST(Fill, EveryLengthIsFilledExactly) {
  for (const DType dtype : dtype_of_each_size) {
    for (std::int64_t length = 0; length < 300; ++length) {
      expect_output(filling(dtype, {length}, 7), filled(dtype, {length}, 7));
    }
  }
}

TEST(Fill, RefusesAValueThatTheDtypeCannotHold) {
  const std::vector<std::pair<DType, Scalar>> misfits{
      {DType::uint8, -1},     {DType::int8, 128},      {DType::int32, 0.5},
      {DType::int64, 0x1p63}, {DType::int64, -0x1p63}, {DType::int64, nan},
      {DType::boolean, 2},    {DType::float16, 65520}, {DType::float32, 1e39}};
  for (const auto& [dtype, value] : misfits) {
    expect_refusal(filling(dtype, {1}, value), StatusCode::invalid_argument, "value is");
  }
}

TEST(Fill, RefusesAnImpossibleShape) {
  expect_refusal(filling(DType::int8, {2, -1}, 0), StatusCode::invalid_shape, "negative size");
  expect_refusal(filling(DType::int8, Ints(10, 1), 0), StatusCode::invalid_shape, "rank 10");
  expect_refusal(filling(DType::int8, Ints(4, 1 << 16), 0), StatusCode::too_large, "2^63 bytes");
  EXPECT_TRUE(refused(fill_constant({1 << 30, 1 << 30}, DType::int8, 0).status(), StatusCode::out_of_memory,
                      "cannot allocate"));
}

TEST(FillConstantBatchSizeLike, TakesOneSizeAndCountsSequences) {
  Array x = filled(DType::float32, {5, 4}, 0);
  const auto like_x = [&](int from, int to) {
    Case call = filling(DType::int32, {-1, 3}, 9);
    call.op = "fill_constant_batch_size_like";
    call.inputs = {{"x", x}};
    call.attrs.insert({{"input_dim_idx", from}, {"output_dim_idx", to}});
    return call;
  };
  expect_output(like_x(0, 0), filled(DType::int32, {5, 3}, 9));
  x.lod = {{0, 1, 5}};
  expect_output(like_x(0, 0), filled(DType::int32, {2, 3}, 9));
  expect_output(like_x(1, 0), filled(DType::int32, {4, 3}, 9));
  expect_refusal(like_x(2, 0), StatusCode::invalid_argument, "input_dim_idx is 2");
  expect_refusal(like_x(0, 2), StatusCode::invalid_argument, "output_dim_idx is 2");
  expect_refusal(like_x(0, 1), StatusCode::invalid_shape, "negative size");
}

}  // namespace
}  // namespace raglan::test
