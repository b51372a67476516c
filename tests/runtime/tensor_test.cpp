#include <array>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "tests/support/expect.h"

namespace raglan::test {
namespace {

TEST(Tensor, FromSequencesMakesRowsAndALod) {
  const Tensor x = *Tensor::from_sequences<float>({{1, 2, 3, 4}, {}, {5, 6}}, {2});
  EXPECT_TRUE(matches(read(x), {DType::float32, {3, 2}, {1, 2, 3, 4, 5, 6}, {{0, 2, 2, 3}}}));
  EXPECT_TRUE(refused(Tensor::from_sequences<float>({{1, 2}, {3}}, {2}).status(), StatusCode::invalid_shape,
                      "sequence 1"));
}

TEST(Tensor, AViewSharesMemoryAndKeepsItsOwnerAlive) {
  auto memory = std::make_shared<std::array<int, 4>>(std::array{1, 2, 3, 4});
  const std::weak_ptr<void> alive = memory;
  Tensor view = *Tensor::view(&memory->back(), {2}, {.strides = {-2}, .owner = memory});
  const Tensor copy = *view.clone();
  memory->back() = 9;
  memory.reset();
  view = *reshape(view, {2, 1});
  EXPECT_EQ(read(view).values, (std::vector<Number>{9, 2}));
  EXPECT_EQ(read(copy).values, (std::vector<Number>{4, 2}));
  EXPECT_FALSE(alive.expired());
  view = Tensor();
  EXPECT_TRUE(alive.expired());
}

TEST(Tensor, AViewOfConstMemoryIsNeverWritten) {
  const std::array values{1.0F, 2.0F};
  Tensor view = *slice(*Tensor::view(values.data(), {2}), 0);
  EXPECT_EQ(view.mutable_data(), nullptr);
  EXPECT_TRUE(refused(view.mutable_values<float>().status(), StatusCode::invalid_argument, "read-only"));
  EXPECT_TRUE(refused(relu_into(view, view), StatusCode::invalid_argument, "out is read-only"));
}

TEST(Tensor, RefusesWhatItCannotBe) {
  alignas(8) std::array<char, 16> bytes{};
  const Tensor x = *Tensor::from_values({1, 2, 3, 4}, {2, 2});
  EXPECT_TRUE(
      refused(Tensor::empty(DType::int8, Ints(10, 1)).status(), StatusCode::invalid_shape, "rank 10"));
  EXPECT_TRUE(refused(Tensor::from_values({1, 2}, {3}).status(), StatusCode::invalid_shape, "2 values"));
  EXPECT_TRUE(
      refused(Tensor::view(nullptr, DType::int8, {1}).status(), StatusCode::invalid_argument, "null"));
  EXPECT_TRUE(
      refused(Tensor::view(&bytes[1], DType::int32, {1}).status(), StatusCode::invalid_argument, "aligned"));
  EXPECT_TRUE(refused(Tensor::view(bytes.data(), DType::int8, {2}, {.strides = {1, 1}}).status(),
                      StatusCode::invalid_shape, "strides"));
  EXPECT_TRUE(refused(x.with_lod(*Lod::from_lengths({{3}})).status(), StatusCode::invalid_lod,
                      "the tensor has 2 rows"));
  EXPECT_TRUE(refused(x.values<float>().status(), StatusCode::invalid_dtype, "int32, not float32"));
  EXPECT_TRUE(
      refused(transpose(x, {1, 0})->values<int>().status(), StatusCode::invalid_argument, "not contiguous"));
}

TEST(Tensor, PrintsItsSpecAndTheEndsOfLongDimensions) {
  EXPECT_EQ(to_string(*Tensor::from_sequences<float>({{0.1F, 2}, {3, -4}}, {2})),
            "float32 [2, 2] lod [[0, 1, 2]]\n[[0.1, 2],\n [3, -4]]");
  EXPECT_EQ(to_string(*Tensor::from_values({true}, {})), "bool []\ntrue");
  EXPECT_EQ(to_string(*fill_constant({1000}, DType::int8, 7)), "int8 [1000]\n[7, 7, 7, ..., 7, 7, 7]");
  EXPECT_EQ(to_string(Tensor()), "float32 [0]\n[]");
}

TEST(Tensor, PrintsAtTheStreamsPrecision) {
  const Tensor third = *full({1}, 1.0 / 3);
  std::ostringstream text;
  text << third << ' ' << std::setprecision(2) << TensorList{third} << ' '
       << *full({}, 123456, {DType::int32});
  EXPECT_EQ(text.str(), "float32 [1]\n[0.333333] 0: float32 [1]\n[0.33] int32 []\n123456");
  EXPECT_EQ(to_string(third), "float32 [1]\n[0.33333334]");
}

TEST(Result, ThrowsOnlyWhenAFailureIsAskedForItsValue) {
  const Result<Tensor> failed = clip(Tensor(), 1, 0);
  ASSERT_FALSE(failed.ok());
  try {
    static_cast<void>(failed->rank());
    ADD_FAILURE() << "nothing was thrown";
  } catch (const Error& error) {
    EXPECT_EQ(error.what(), failed.status().message());
  }
}

/// Checks rounding between every finite value and its successor. This also checks decoding against the
/// format's definition.
template <class Half>
void expect_ties_to_even() {
  Number value = 0;
  for (unsigned bits = 0; value <= highest(dtype_of<Half>); ++bits) {
    const Number step = ulp_at(dtype_of<Half>, value);
    const auto tie = static_cast<double>(value + step / 2);
    ASSERT_EQ(static_cast<float>(Half(static_cast<double>(value))), value);
    ASSERT_EQ(Half(std::nextafter(tie, 0)).bits, bits);
    ASSERT_EQ(Half(tie).bits, bits + bits % 2);
    ASSERT_EQ(Half(-std::nextafter(tie, 2 * tie)).bits, 0x8000 + bits + 1);
    value += step;
  }
  EXPECT_EQ(static_cast<float>(Half(1e300)), inf);
  EXPECT_TRUE(std::isnan(static_cast<float>(Half(std::nan("")))));
}

TEST(HalfFloats, RoundToNearestWithTiesToEven) {
  expect_ties_to_even<Float16>();
  expect_ties_to_even<BFloat16>();
}

}  // namespace
}  // namespace raglan::test
