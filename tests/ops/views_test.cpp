#include <algorithm>
#include <numeric>

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

Array random_array(Random& random, std::int64_t least_rank) {
  Ints shape(random.between(least_rank, max_rank));
  std::ranges::generate(shape, [&] {
    return random.between(1, shape.size() <= 2 ? 70 : shape.size() <= 4 ? 6 : 2);
  });
  return random.array(random.one_of(all_dtypes), shape);
}

Ints strides_of(const Ints& shape) {
  Ints strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), std::int64_t{1}, std::multiplies());
  return strides;
}

Array picked(const Array& x, const Ints& shape, const Ints& strides, std::int64_t first = 0) {
  Array out{x.dtype, shape};
  for (const std::int64_t place : places(shape, strides)) out.values.push_back(x.values[first + place]);
  return out;
}

void check_transpose(const Array& x, const Ints& perm) {
  Ints shape;
  Ints strides;
  for (const std::int64_t axis : perm) {
    shape.push_back(x.shape[axis]);
    strides.push_back(strides_of(x.shape)[axis]);
  }
  expect_output({"transpose", {{"x", x}}, {{"perm", list_of(perm)}}}, picked(x, shape, strides));
}

TEST(Views, TransposeMatchesPlainLoops) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Array x = random_array(random, 0);
    Ints perm;
    for (std::int64_t axis = 0; axis < std::ssize(x.shape); ++axis) {
      perm.insert(perm.begin() + random.between(0, axis), axis);
    }
    check_transpose(x, perm);
  }
  for (const DType dtype : dtype_of_each_size) check_transpose(random.array(dtype, large_shape), {1, 0});
}

TEST(Views, SliceMatchesPlainLoops) {
  Random random(2);
  for (int trial = 0; trial < 300; ++trial) {
    const Array x = random_array(random, 1);
    const std::int64_t axis = random.between(0, std::ssize(x.shape) - 1);
    const std::int64_t size = x.shape[axis];
    const std::int64_t start = random.between(-size - 2, size);
    const std::int64_t end = random.between(-size, size + 2);
    const std::int64_t step = random.between(1, 3);

    const std::int64_t first = std::max<std::int64_t>(start < 0 ? start + size : start, 0);
    Ints shape = x.shape;
    shape[axis] = 0;
    for (std::int64_t i = first; i < size && i < (end < 0 ? end + size : end); i += step) ++shape[axis];
    Ints strides = strides_of(x.shape);
    const std::int64_t offset = first * std::exchange(strides[axis], strides[axis] * step);
    const std::int64_t named_axis = trial % 2 == 0 ? axis : axis - std::ssize(shape);
    expect_output(
        {"slice", {{"x", x}}, {{"axis", named_axis}, {"start", start}, {"end", end}, {"step", step}}},
        picked(x, shape, strides, offset));
  }
}

TEST(Views, ReshapeKeepsTheOrderOfAnyView) {
  Random random(3);
  for (int trial = 0; trial < 300; ++trial) {
    const Array x = random_array(random, 0);
    Ints shape;
    std::int64_t left = product(x.shape);
    for (std::int64_t axes = random.between(0, 4); axes > 0; --axes) {
      shape.push_back(std::gcd(left, random.between(1, 12)));
      left /= shape.back();
    }
    Ints asked = shape;
    asked.push_back(trial % 2 == 0 ? left : -1);
    shape.push_back(left);
    expect_output({"reshape", {{"x", x}}, {{"shape", list_of(asked)}}}, Array{x.dtype, shape, x.values});

    const Tensor stepped =
        x.shape.empty() ? tensor_of(x)
                        : *slice(tensor_of(x), random.between(0, std::ssize(x.shape) - 1), {.step = 2});
    const Ints split{std::gcd(stepped.elements(), random.between(1, 12)), -1};
    EXPECT_EQ(read(*reshape(stepped, split)).values, read(stepped).values);
  }
}

TEST(Views, ShareMemoryUnlessNoStridesWillDo) {
  const Tensor x = *fill_constant({4, 6}, DType::int32, 0);
  const Tensor columns = *slice(x, 1, {.end = 4});
  EXPECT_EQ(columns.data(), x.data());
  EXPECT_EQ(transpose(x, {1, 0})->data(), x.data());
  EXPECT_EQ(reshape(columns, {2, 2, 2, 2})->data(), x.data());
  EXPECT_NE(reshape(columns, {16})->data(), x.data());
}

TEST(Views, KeepTheLodWhileTheRowsStay) {
  const Tensor x = *Tensor::from_sequences<float>({{1, 2, 3, 4}, {5, 6, 7, 8}}, {2, 2});
  EXPECT_EQ(reshape(x, {2, 4})->lod(), x.lod());
  EXPECT_EQ(slice(x, 1, {.start = 1})->lod(), x.lod());
  EXPECT_EQ(transpose(x, {0, 2, 1})->lod(), x.lod());
  EXPECT_TRUE(reshape(x, {4, 2})->lod().empty());
  EXPECT_TRUE(slice(x, 0, {.start = 1})->lod().empty());
  EXPECT_TRUE(transpose(x, {1, 0, 2})->lod().empty());
}

TEST(Views, RefuseWhatDoesNotFit) {
  const Arguments x{{"x", Array{DType::int8, {2, 1}, {1, 2}}}};
  expect_refusal({"reshape", x, {{"shape", list_of({3})}}}, StatusCode::invalid_shape, "shape");
  expect_refusal({"reshape", x, {{"shape", list_of({-1, -1})}}}, StatusCode::invalid_shape, "shape");
  expect_refusal({"transpose", x, {{"perm", list_of({0, 0})}}}, StatusCode::invalid_argument, "perm");
  expect_refusal({"slice", x, {{"axis", 2}}}, StatusCode::invalid_argument, "axis is 2");
  expect_refusal({"slice", x, {{"axis", 0}, {"step", 0}}}, StatusCode::invalid_argument, "step is 0");
}

}  // namespace
}  // namespace raglan::test
