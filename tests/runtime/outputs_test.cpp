// The checks on outputs that the caller gives.
#include <algorithm>
#include <set>

#include "runtime/core/overlap.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

TEST(Outputs, MustHaveTheResultsDtypeAndShape) {
  const Tensor x = *Tensor::from_values({1, 2}, {2});
  Tensor longer = *fill_constant({3}, DType::int32, 7);
  Tensor wider = *fill_constant({2}, DType::int64, 7);
  EXPECT_TRUE(refused(abs_into(longer, x), StatusCode::invalid_shape, "out has shape [3], expected [2]"));
  EXPECT_TRUE(refused(abs_into(wider, x), StatusCode::invalid_dtype, "out has dtype int64, expected int32"));
  EXPECT_EQ(read(longer).values, std::vector<Number>(3, 7));
}

TEST(Outputs, TakeTheResultsLodOnlyOnSuccess) {
  const Tensor dense = *Tensor::from_values({1, 0}, {2});
  Tensor out = *Tensor::from_sequences<int>({{5}, {6}});
  EXPECT_FALSE(elementwise_div_into(out, dense, dense).ok());
  EXPECT_EQ(out.lod().sequences(), 2);
  EXPECT_TRUE(abs_into(out, dense).ok());
  EXPECT_TRUE(out.lod().empty());
}

TEST(Outputs, MayOverlapAnInputOnlyExactlyAndWhereThatIsAllowed) {
  Tensor x = *fill_constant({4, 4}, DType::float32, 1)->with_lod(*Lod::from_lengths({{1, 1, 1, 1}}));
  Tensor shifted = *slice(x, 0, {.start = 1});
  Tensor repeated = *Tensor::view(x.mutable_data(), x.dtype(), {2}, {.strides = {0}});
  EXPECT_TRUE(refused(relu_into(shifted, *slice(x, 0, {.end = 3})), StatusCode::overlap, "out overlaps x"));
  EXPECT_TRUE(refused(relu_into(x, *transpose(x, {1, 0})), StatusCode::overlap, "out overlaps x"));
  EXPECT_TRUE(
      refused(elementwise_add_into(x, x, *slice(x, 0, {.end = 1})), StatusCode::overlap, "out overlaps y"));
  EXPECT_TRUE(refused(sequence_softmax_into(x, x), StatusCode::overlap, "out overlaps x"));
  EXPECT_TRUE(
      refused(fill_constant_into(repeated, {2}, x.dtype(), 0), StatusCode::overlap, "overlaps itself"));

  Tensor left = *slice(x, 1, {.end = 2});
  ASSERT_TRUE(scale_into(left, *slice(x, 1, {.start = 2}), {.scale = 3}).ok());
  EXPECT_EQ(read(*slice(x, 0, {.start = 3})).values, (std::vector<Number>{3, 3, 1, 1}));
}

TEST(Outputs, MayNotOverlapEachOther) {
  const Tensor x = *Tensor::from_sequences<float>({{1, 2}});
  Tensor out = *Tensor::empty(DType::float32, {1});
  Tensor index = *Tensor::view(out.mutable_data(), DType::int32, {1});
  TensorList steps{out, out};
  EXPECT_TRUE(refused(sequence_pool_with_max_index_into(out, index, x, PoolType::max), StatusCode::overlap,
                      "max_index"));
  EXPECT_TRUE(refused(lod_tensor_to_array_into(steps, x, *lod_rank_table(x)), StatusCode::overlap,
                      "out[0] overlaps out[1]"));
}

TEST(Overlap, AgreesWithListingEveryByte) {
  Random random(1);
  std::vector<std::int64_t> memory(400);
  const auto random_view = [&] {
    const DType dtype = random.one_of(dtype_of_each_size);
    Ints shape(random.between(0, 3));
    Ints strides(shape.size());
    std::ranges::generate(shape, [&] { return random.between(0, 4); });
    std::ranges::generate(strides, [&] { return random.between(-12, 12); });
    return *Tensor::view(reinterpret_cast<char*>(&memory[200]) + random.between(-9, 9) * size_of(dtype),
                         dtype, shape, {.strides = strides});
  };
  const auto bytes_of = [](const Tensor& view) {
    std::set<const char*> bytes;
    const int size = size_of(view.dtype());
    for (const std::int64_t place : places(read(view).shape, view.strides())) {
      for (int i = 0; i < size; ++i) bytes.insert(static_cast<const char*>(view.data()) + place * size + i);
    }
    return bytes;
  };
  for (int trial = 0; trial < 5000; ++trial) {
    const Tensor a = random_view();
    const Tensor b = random_view();
    const std::set<const char*> of_a = bytes_of(a);
    ASSERT_EQ(overlap(a, b),
              std::ranges::any_of(bytes_of(b), [&](const char* byte) { return of_a.contains(byte); }))
        << trial;
    ASSERT_TRUE(overlaps_itself(a) || std::ssize(of_a) == a.elements() * size_of(a.dtype())) << trial;
  }
}

}  // namespace
}  // namespace raglan::test
