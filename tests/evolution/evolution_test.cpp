// Calls the operators of "declarations.h", both as existing source code does and with their new options.
#include <gmock/gmock.h>
#include <raglan/c/clip.h>
#include <raglan/c/scale.h>
#include <raglan/ops.h>

#include <cmath>

namespace raglan {
namespace {

using testing::ElementsAre;

Tensor floats(std::vector<float> values) { return *Tensor::from_values<float>(values, {std::ssize(values)}); }

template <class T = float>
std::vector<T> values_of(const Tensor& tensor) {
  const Tensor contiguous = *tensor.clone();
  const auto values = *contiguous.values<T>();
  return {values.begin(), values.end()};
}

// A handle of the C interface is the address of the C++ value.
raglan_tensor* handle(Tensor& tensor) { return reinterpret_cast<raglan_tensor*>(&tensor); }
std::vector<float> take(raglan_tensor* made) {
  std::vector<float> values = values_of(*reinterpret_cast<Tensor*>(made));
  raglan_tensor_free(made);
  return values;
}

TEST(Evolution, OldSourceCompilesAndMeansTheSame) {
  const Context& context = Context::shared();
  Tensor x = floats({-4, 1, 9});
  EXPECT_THAT(values_of(*clip(x, 0, 5)), ElementsAre(0, 1, 5));
  EXPECT_THAT(values_of(*clip(x, 0, 5, context)), ElementsAre(0, 1, 5));
  EXPECT_EQ(clip_spec(x, 0, 5)->shape, x.shape());
  EXPECT_THAT(values_of(*scale(x, {2, 1, false}, context)), ElementsAre(-6, 4, 20));
  EXPECT_THAT(values_of(*scale(x, {.bias = 1})), ElementsAre(-3, 2, 10));
  ASSERT_TRUE(clip_into(x, x, 0, 2, context).ok());
  EXPECT_THAT(values_of(x), ElementsAre(0, 1, 2));
}

TEST(Evolution, AFirstOptionWorksInCppAndInC) {
  Tensor x = floats({NAN, 9});
  EXPECT_THAT(values_of(*clip(x, 2, 5, {.nan_to_min = true})), ElementsAre(2, 5));
  EXPECT_TRUE(std::isnan(values_of(*clip(x, 2, 5))[0]));

  raglan_clip_options options = RAGLAN_CLIP_OPTIONS;
  options.nan_to_min = true;
  raglan_tensor* out = nullptr;
  ASSERT_EQ(raglan_clip_with_options(&out, handle(x), raglan_real(2), raglan_real(5), &options, nullptr),
            RAGLAN_OK);
  EXPECT_THAT(take(out), ElementsAre(2, 5));
}

TEST(Evolution, AnOptionalInputIsCheckedAndUsed) {
  const Tensor x = floats({1, 2});
  EXPECT_THAT(values_of(*scale(x, {.scale = 2, .residual = floats({10, 20})})), ElementsAre(12, 24));
  EXPECT_EQ(scale(x, {.residual = *Tensor::from_values<int>({1, 2}, {2})}).status().code(),
            StatusCode::invalid_dtype);
}

TEST(Evolution, AnySubsetOfTheOptionalOutputsCanBeAskedFor) {
  const Tensor x = floats({1, 2});
  Tensor product;
  Tensor negated;
  EXPECT_THAT(values_of(*scale(x, {.scale = 3, .bias = 1, .product = &product, .negated = &negated})),
              ElementsAre(4, 7));
  EXPECT_THAT(values_of(product), ElementsAre(3, 6));
  EXPECT_THAT(values_of(negated), ElementsAre(-1, -2));
  EXPECT_THAT(values_of(scale_with_negated(x)->negated), ElementsAre(-1, -2));
  EXPECT_EQ(scale_with_negated(x, {.negated = &negated}).status().code(), StatusCode::invalid_argument);

  Tensor out = floats({0, 0});
  const void* memory = product.data();
  ASSERT_TRUE(scale_into(out, x, {.scale = 5, .product = &product}).ok());
  EXPECT_THAT(values_of(product), ElementsAre(5, 10));
  EXPECT_EQ(product.data(), memory);
  EXPECT_FALSE(scale_into(out, x, {.product = &product, .negated = &product}).ok());
  EXPECT_THAT(values_of(product), ElementsAre(5, 10));
}

TEST(Evolution, OptionalOutputsWorkInC) {
  Tensor x = floats({1, 2});
  raglan_tensor* out = nullptr;
  raglan_tensor* negated = nullptr;
  raglan_scale_options options = RAGLAN_SCALE_OPTIONS;
  options.negated = &negated;
  ASSERT_EQ(raglan_scale(&out, handle(x), &options, nullptr), RAGLAN_OK);
  EXPECT_THAT(values_of(*reinterpret_cast<Tensor*>(negated)), ElementsAre(-1, -2));

  Tensor other = floats({7, 8});
  ASSERT_EQ(raglan_scale_into(out, handle(other), &options, nullptr), RAGLAN_OK);
  EXPECT_THAT(take(out), ElementsAre(7, 8));
  EXPECT_THAT(take(negated), ElementsAre(-7, -8));
}

TEST(Evolution, SeveralOutputsMayDependOnTheData) {
  const Tensor x = *Tensor::from_values<int>({4, 4, 4, 7, 4}, {5});
  auto [values, counts] = *count_runs(x);
  EXPECT_THAT(values_of<int>(values), ElementsAre(4, 7, 4));
  EXPECT_THAT(values_of<int>(counts), ElementsAre(3, 1, 1));
  EXPECT_EQ(count_runs_spec(x)->counts.shape, Shape({3}));
  ASSERT_TRUE(count_runs_into(counts, values, x).ok());
  EXPECT_THAT(values_of<int>(values), ElementsAre(3, 1, 1));
  EXPECT_EQ(count_runs_into(values, counts, *Tensor::from_values<int>({1}, {1})).code(),
            StatusCode::invalid_shape);
}

/// An operand of `rows` by `columns`. A dimension of size 1 is broadcast.
struct Grid {
  std::int64_t rows, columns;

  [[nodiscard]] std::int64_t index(std::int64_t row, std::int64_t column) const {
    return row % rows * columns + column % columns;
  }
};

void expect_chooses(const Context& context, Grid full, Grid of_y, Grid of_mask) {
  const std::int64_t size = full.rows * full.columns;
  std::vector<float> x(size);
  std::vector<float> y(size);
  std::vector<std::uint8_t> mask(size);
  for (std::int64_t i = 0; i < size; ++i) {
    x[i] = static_cast<float>(i % 7 - 3);
    y[i] = static_cast<float>(100 - i % 211);
    mask[i] = i % 3 != 1 ? 1 : 0;
  }
  const auto on_device = [&](void* data, DType dtype, Grid grid) {
    return *Tensor::view(data, dtype, {grid.rows, grid.columns})->to_device(context);
  };
  const auto [out, is_positive] =
      *choose(on_device(x.data(), DType::float32, full), on_device(y.data(), DType::float32, of_y),
              on_device(mask.data(), DType::boolean, of_mask), context);
  const std::vector<float> chosen = values_of(*out.to_host(context));
  const std::vector<int> signs = values_of<int>(*is_positive.to_host(context));
  for (std::int64_t i = 0; i < size; ++i) {
    const std::int64_t row = i / full.columns;
    const float expected = mask[of_mask.index(row, i)] != 0 ? x[i] : y[of_y.index(row, i)];
    ASSERT_EQ(chosen[i], expected) << i;
    ASSERT_EQ(signs[i], expected > 0 ? 1 : 0) << i;
  }
}

TEST(Evolution, AnElementwiseKernelTakesThreeInputsAndGivesTwoOutputs) {
  for (const Device device : {Device(), Device{DeviceKind::opencl, 0}}) {
    const Context context = *Context::make({.device = device});
    // The sizes cover four paths: a single tile, rows merged together, unmerged rows, and several threads.
    for (const Grid full : {Grid{2, 5}, Grid{700, 3}, Grid{9, 256}, Grid{40, 9001}}) {
      const std::array shapes{full, Grid{1, full.columns}, Grid{full.rows, 1}, Grid{1, 1}};
      for (const Grid of_y : shapes) {
        for (const Grid of_mask : shapes) expect_chooses(context, full, of_y, of_mask);
      }
    }
  }
}

}  // namespace
}  // namespace raglan
