#include "tests/support/device.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

Array plain_rotation(Array x, const Array& cos, const Array& sin, bool interleaved) {
  const std::int64_t pairs = cos.shape[1];
  const Ints& offsets = x.lod.back();
  for (std::int64_t head = 0; head < x.rows() * x.shape[1]; ++head) {
    const std::int64_t row = head / x.shape[1];
    const std::int64_t position = row - std::ranges::upper_bound(offsets, row)[-1];
    for (std::int64_t i = 0; i < pairs; ++i) {
      Number& a = x.values[head * x.shape[2] + (interleaved ? 2 * i : i)];
      Number& b = x.values[head * x.shape[2] + (interleaved ? 2 * i + 1 : pairs + i)];
      const auto [c, s] = std::pair(cos.values[position * pairs + i], sin.values[position * pairs + i]);
      std::tie(a, b) = std::pair(stored_as(x.dtype, a * c - b * s), stored_as(x.dtype, b * c + a * s));
    }
  }
  return x;
}

void check_rotation(Random& random, DType dtype, const Ints& lengths, const Ints& head_shape,
                    std::int64_t pairs) {
  Array x = random.ragged(dtype, lengths, product(head_shape), Values::small);
  x.shape = {x.rows(), head_shape[0], head_shape[1]};
  const Array cos = random.array(dtype, {std::ranges::max(lengths) + pairs % 2, pairs}, Values::small);
  const Array sin = random.array(dtype, cos.shape, Values::small);
  for (const bool interleaved : {false, true}) {
    expect_output(
        {"rotary_embedding", {{"x", x}, {"cos", cos}, {"sin", sin}}, {{"interleaved", interleaved}}},
        plain_rotation(x, cos, sin, interleaved), either_zero);
  }
}

TEST(RotaryEmbedding, MatchesPlainLoops) {
  Random random(1);
  for (const DType dtype : float_dtypes) {
    for (const std::int64_t pairs : {0, 1, 3, 8, 17, 32}) {
      check_rotation(random, dtype, {3, 0, 9, 1}, {3, 2 * pairs + random.between(0, 2)}, pairs);
    }
  }
  check_rotation(random, DType::float32, {700, 2, 300}, {4, 32}, 16);
  check_rotation(random, DType::float32, {0}, {2, 4}, 2);
  check_rotation(random, DType::float32, {2}, {0, 4}, 2);
}

TEST(RotaryEmbedding, TakesASliceOfJoinedProjections) {
  const Context& on = tested_context();
  Random random(2);
  Array x = random.ragged(DType::float32, {5, 0, 30}, 120);
  x.shape = {x.rows(), 6, 20};
  const Tensor part = *slice(*tensor_of(x).to_device(on), 1, {.start = 1, .end = 4}, on);
  const Tensor table = *tensor_of(random.array(DType::float32, {30, 7})).to_device(on);
  EXPECT_TRUE(matches(read(*rotary_embedding(part, table, table, {}, on)),
                      read(*rotary_embedding(*part.clone(on), table, table, {}, on))));
}

}  // namespace
}  // namespace raglan::test
