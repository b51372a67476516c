// Identities between operators: one operator inverts another, or is shorthand for several. Each identity is
// checked on seeded batches of any LoD depth and dtype.
#include "tests/support/device.h"
#include "tests/support/entries.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

class Identities : public testing::Test {
 protected:
  static constexpr int trials = 100;

  Array any_batch(int depth) {
    return random.nested(random.one_of(all_dtypes), depth, random.between(0, 12),
                         {random.one_of(Ints{0, 1, 1, 3, 16, 37})}, Values::extreme);
  }
  int any_depth() { return static_cast<int>(random.between(1, 3)); }
  [[nodiscard]] Tensor placed(const Array& array) const { return *tensor_of(array).to_device(on); }

  Random random{1};
  const Context& on = tested_context();
};

TEST_F(Identities, UnpadAfterPad) {
  for (int trial = 0; trial < trials; ++trial) {
    Array x = any_batch(any_depth());
    const auto [padded, length] = *sequence_pad(placed(x), {.maxlen = random.one_of(Ints{-1, 6, 11})}, on);
    x.lod = {x.lod.back()};
    ASSERT_TRUE(matches(read(*sequence_unpad(padded, length, on)), x));
  }
}

TEST_F(Identities, MergeAfterSplit) {
  for (int trial = 0; trial < trials; ++trial) {
    const int depth = any_depth();
    const Array x = any_batch(depth);
    const std::int64_t level = random.between(0, depth - 1);
    const Tensor mask = tensor_of(random.array(DType::boolean, {count_entries(x, level)}));
    const auto [trues, falses] = *split_lod_tensor(placed(x), mask, {.level = level}, on);
    ASSERT_TRUE(matches(read(*merge_lod_tensor(placed(x), mask, trues, falses, {.level = level}, on)), x));
  }
}

TEST_F(Identities, ReverseTwice) {
  for (int trial = 0; trial < trials; ++trial) {
    const Array x = any_batch(any_depth());
    ASSERT_TRUE(matches(read(*sequence_reverse(*sequence_reverse(placed(x), on), on)), x));
  }
}

TEST_F(Identities, ABagIsALookupAndThenAPool) {
  const std::array<std::pair<BagPoolType, PoolType>, 3> types{{{BagPoolType::sum, PoolType::sum},
                                                               {BagPoolType::average, PoolType::average},
                                                               {BagPoolType::max, PoolType::max}}};
  for (int trial = 0; trial < trials; ++trial) {
    const auto [bag_type, pool_type] = random.one_of(types);
    const DType dtype = random.one_of(float_dtypes);
    const Tensor table = placed(random.array(dtype, {9, random.one_of(sweep_widths) % 130}));
    const Tensor ids =
        placed(random.ragged_ids(random.one_of(id_dtypes), random.lengths(random.between(0, 9), 300), 9));
    const Array pooled = read(*sequence_pool(*lookup_table(ids, table, {}, on), pool_type, {}, on));
    ASSERT_TRUE(matches(read(*embedding_bag(ids, table, {.pool_type = bag_type}, on)), pooled,
                        {.ulps = 1, .absolute = dtype == DType::float64 ? 1e-12L : 5e-4L}));
  }
}

}  // namespace
}  // namespace raglan::test
