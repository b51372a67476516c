// Tensors past 2^31 elements. The slow tests need 9 GB of memory.
#include "tests/support/device.h"
#include "tests/support/expect.h"

namespace raglan::test {
namespace {

constexpr std::int64_t past_int32 = (std::int64_t{1} << 31) + 1000;

Number last_of(const Tensor& tensor) {
  return read(*slice(*reshape(tensor, {-1}, tested_context()), 0, {.start = -1}, tested_context()))
      .values.at(0);
}

TEST(Huge, LayersRefuseTooManyRowsAtOnce) {
  const float element = 1;
  const Tensor one = *Tensor::view(&element, {1, 1});
  const Tensor x = *Tensor::view(&element, {past_int32, 1}, {.strides = {0, 0}})
                        ->with_lod(*Lod::from_lengths({{past_int32}}));
  EXPECT_TRUE(refused((*RNN::from_list({one, one}, {.bias = false}))(x).status(), StatusCode::too_large,
                      "2147483647 rows"));
  EXPECT_TRUE(refused((*Linear::make(one, WeightOrder::in_out))(x).status(), StatusCode::too_large,
                      "2147483647 rows"));
}

TEST(Huge, StridesPastInt32Work) {
  const Context& on = tested_context();
  const Tensor memory = *Tensor::empty(DType::uint8, {2, past_int32}, on);
  Tensor column = *slice(memory, 1, {.end = 1}, on);
  ASSERT_TRUE(cast_into(column, *Tensor::from_values({3, 4}, {2, 1}, on), DType::uint8, on).ok());
  EXPECT_EQ(last_of(*slice(*reshape(memory, {-1}, on), 0, {.end = past_int32 + 1}, on)), 4);
  EXPECT_EQ(read(*column.clone(on)).values, (std::vector<Number>{3, 4}));
}

TEST(Huge, SlowElementwiseOperatorsReachTheEnd) {
  const Context& on = tested_context();
  Tensor x = *fill_constant({past_int32}, DType::float16, 3, on);
  ASSERT_TRUE(elementwise_mul_into(x, x, x, {}, on).ok());
  EXPECT_EQ(last_of(x), 9);
  EXPECT_EQ(last_of(*cast(x, DType::int8, on)), 9);
}

TEST(Huge, SlowRowOperatorsReachTheEnd) {
  const Context& on = tested_context();
  constexpr std::int64_t width = 1000;
  constexpr std::int64_t rows = past_int32 / width + 10;
  const Tensor x =
      *fill_constant({rows, width}, DType::float16, 1, on)->with_lod(*Lod::from_lengths({{2, rows - 4, 2}}));
  Tensor last_row = *slice(x, 0, {.start = -1}, on);
  ASSERT_TRUE(fill_into(last_row, last_row, 5, on).ok());

  EXPECT_EQ(last_of(*sequence_pool(x, PoolType::average, {}, on)), 3);
  EXPECT_EQ(last_of(*sequence_last_step(x, on)), 5);
  EXPECT_EQ(last_of(*lookup_table(*Tensor::from_values({rows - 1}, {1}, on), x, {}, on)), 5);
  EXPECT_EQ(last_of(*reorder_lod_tensor_by_rank(x, *lod_rank_table(x), on)), 5);

  EXPECT_EQ(last_of(*reduce_max(x, 1, {}, on)), 5);
  EXPECT_EQ(last_of(*arg_max(x, 0, {}, on)), rows - 1);
  EXPECT_EQ(last_of(*embedding_bag(
                *Tensor::from_values({rows - 1}, {1}, on)->with_lod(*Lod::from_lengths({{1}})), x, {}, on)),
            5);
  EXPECT_EQ(last_of(*slice(*sequence_reverse(x, on), 0, {.end = -1}, on)), 5);
  EXPECT_EQ(last_of(*sequence_concat({x}, on)), 5);

  const Tensor pairs = *x.with_lod(*Lod::from_lengths({{rows / 2, rows - rows / 2}}));
  const Tensor many = *x.with_lod(*Lod::from_lengths({Ints(rows, 1)}));
  EXPECT_EQ(last_of(*sequence_pool(pairs, PoolType::max, {}, on)), 5);
  EXPECT_EQ(last_of(sequence_pad(many, {}, on)->out), 5);
  EXPECT_EQ(last_of(*sequence_softmax(many, on)), 1);
  EXPECT_EQ(last_of(lod_tensor_to_array(many, *lod_rank_table(many), on)->at(0)), 5);
}

}  // namespace
}  // namespace raglan::test
