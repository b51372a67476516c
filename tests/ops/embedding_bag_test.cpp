#include <cmath>
#include <optional>

#include "tests/support/entries.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

constexpr int pad_value = 3;

struct Bag {
  std::string type;
  Array ids, table;
  std::optional<Array> weights{};
  std::optional<std::int64_t> padding_idx{};

  [[nodiscard]] Number pooled(std::int64_t begin, std::int64_t end, std::int64_t column) const {
    Number total = type == "max" ? -inf : 0;
    int count = 0;
    for (std::int64_t row = begin; row < end; ++row) {
      const auto id = static_cast<std::int64_t>(ids.values[row]);
      if (padding_idx && (id == *padding_idx || id == *padding_idx + table.rows())) continue;
      const Number value = table.at(id, column) * (weights ? weights->values[row] : 1);
      total = type != "max" || std::isnan(value) ? total + value : std::max(total, value);
      ++count;
    }
    return count == 0 ? pad_value : type == "average" ? total / count : total;
  }

  [[nodiscard]] Case call() const {
    Case call{
        "embedding_bag", {{"ids", ids}, {"table", table}}, {{"pool_type", type}, {"pad_value", pad_value}}};
    if (weights) call.inputs["weights"] = *weights;
    if (padding_idx) call.attrs.emplace("padding_idx", *padding_idx);
    return call;
  }

  void check() const {
    const Ints& offsets = ids.lod.back();
    Array out{table.dtype, {std::ssize(offsets) - 1, table.width()}, {}, pooled_from(ids).lod};
    for (std::int64_t s = 0; s < out.rows(); ++s) {
      for (std::int64_t column = 0; column < table.width(); ++column) {
        out.values.push_back(stored_as(table.dtype, pooled(offsets[s], offsets[s + 1], column)));
      }
    }
    expect_output(call(), out, {.ulps = type == "average" ? 2 : either_zero.ulps});
  }
};

class EmbeddingBagTest : public testing::TestWithParam<std::string> {
 protected:
  /// Sums of small integers are exact, so an id that is skipped or read twice changes the result.
  Bag bag(DType dtype, const Ints& lengths, std::int64_t width) {
    Bag made{GetParam(), random.ragged_ids(random.one_of(id_dtypes), lengths, 5),
             random.array(dtype, {5, width}, Values::small)};
    if (random.between(0, 2) == 0) made.padding_idx = random.between(-5, 4);
    if (made.type == "sum" && random.between(0, 1) == 0) {
      made.weights = random.array(dtype, made.ids.shape, Values::small);
    }
    return made;
  }

  Random random{1};
};

TEST_P(EmbeddingBagTest, Float32MatchesPlainLoopsAtEveryWidth) {
  for (const std::int64_t width : sweep_widths) {
    for (const Ints& lengths : random.batches(width)) bag(DType::float32, lengths, width).check();
  }
}

TEST_P(EmbeddingBagTest, OtherDtypesMatchPlainLoops) {
  for (const DType dtype : {DType::float64, DType::float16, DType::bfloat16}) {
    for (const std::int64_t width : {1, 2, 5, 9, 16, 17, 33, 70, 130}) {
      for (const Ints& lengths : random.batches(width)) bag(dtype, lengths, width).check();
    }
  }
}

TEST_P(EmbeddingBagTest, NanAndInfinityReachOnlyTheBagsThatNameThem) {
  for (int turn = 0; turn < 12; ++turn) {
    Bag odd = bag(random.one_of(float_dtypes), turn % 2 == 0 ? random.lengths(50, 9) : Ints{300, 2}, 19);
    for (int i = 0; i < 12; ++i) {
      odd.table.values[random.between(0, 94)] = random.one_of(std::array{nan, inf, -inf});
    }
    odd.check();
  }
}

TEST_P(EmbeddingBagTest, SharesSkewedBatchesAmongThreadsAndKeepsTheOuterLevels) {
  Ints lengths = random.lengths(2000, 30);
  lengths[700] = 70'000;
  Bag skewed = bag(DType::float32, lengths, 10);
  skewed.ids.lod.insert(skewed.ids.lod.begin(), {0, 0, 1500, 2000});
  skewed.check();
}

TEST_P(EmbeddingBagTest, ALongBagMayBeAllPadding) {
  Bag padded = bag(DType::float32, {600, 1}, 4);
  std::fill_n(padded.ids.values.begin(), 600, 2);
  padded.padding_idx = 2;
  padded.check();
}

INSTANTIATE_TEST_SUITE_P(Each, EmbeddingBagTest, testing::Values("sum", "average", "max"));

TEST(EmbeddingBag, RefusesAnIdOutsideTheTableByPosition) {
  Random random(2);
  Bag bag{"sum", random.ragged_ids(DType::int64, {5, 300}, 4), random.array(DType::float32, {4, 2})};
  for (const Number stray : {-1.0L, 4.0L, 0x1p32L}) {
    bag.ids.values[77] = stray;
    expect_refusal(bag.call(), StatusCode::out_of_range, "at position 77,");
  }
  bag.weights = random.array(DType::float32, {3});
  expect_refusal(bag.call(), StatusCode::invalid_shape, "weights has 3 values");
  bag.type = "max";
  expect_refusal(bag.call(), StatusCode::invalid_argument, "pool_type must be sum");
}

}  // namespace
}  // namespace raglan::test
