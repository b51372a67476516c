#include <cmath>

#include "tests/support/batch.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

constexpr int pad_value = 3;

struct Pooled {
  Number value;
  std::int64_t row = -1;
};

Pooled pool_column(const std::string& type, const Array& x, std::int64_t begin, std::int64_t end,
                   std::int64_t column) {
  if (begin == end) return {pad_value};
  if (type == "first") return {x.at(begin, column)};
  if (type == "last") return {x.at(end - 1, column)};
  if (type == "max" || type == "min") {
    Pooled best{x.at(begin, column), begin};
    for (std::int64_t row = begin; row < end && !std::isnan(best.value); ++row) {
      const Number value = x.at(row, column);
      if (std::isnan(value) || (type == "max" ? value > best.value : value < best.value)) best = {value, row};
    }
    return best;
  }
  Number sum = 0;
  for (std::int64_t row = begin; row < end; ++row) {
    sum += x.at(row, column);
    if (!is_float(x.dtype)) sum = stored_as(x.dtype, sum);
  }
  const Number length = end - begin;
  return {type == "sum" ? sum : sum / (type == "sqrt" ? std::sqrt(length) : length)};
}

Arguments with_plain_loops(const std::string& type, const Array& x) {
  const Ints& offsets = x.lod.back();
  Array out{x.dtype, x.shape, {}, {x.lod.begin(), x.lod.end() - 1}};
  out.shape[0] = std::ssize(offsets) - 1;
  Array max_index{DType::int32, out.shape};
  for (std::int64_t s = 0; s < out.rows(); ++s) {
    for (std::int64_t column = 0; column < x.width(); ++column) {
      const Pooled pooled = pool_column(type, x, offsets[s], offsets[s + 1], column);
      out.values.push_back(stored_as(x.dtype, pooled.value));
      max_index.values.push_back(pooled.row);
    }
  }
  if (type == "max") return {{"out", out}, {"max_index", max_index}};
  return {{"out", out}};
}

Case pooling(const std::string& type, const Array& x) {
  return {"sequence_pool", {{"x", x}}, {{"pool_type", type}, {"pad_value", pad_value}}};
}

void check_pooling(const std::string& type, const Array& x, Number rounding = 0) {
  const Arguments expected = with_plain_loops(type, x);
  const bool divides = type == "average" || type == "sqrt";
  expect_outputs(pooling(type, x), expected, {.ulps = divides ? 2 : either_zero.ulps, .absolute = rounding});
  if (type == "max") {
    // A call without `max_index` runs a different kernel.
    const Tensor out = *sequence_pool(tensor_of(x), PoolType::max, {.pad_value = pad_value});
    EXPECT_TRUE(matches(read(out), std::get<Array>(expected.at("out")), either_zero)) << x.spec();
  }
}

class SequencePoolTest : public testing::TestWithParam<std::string> {
 protected:
  const std::string type = GetParam();
  Random random{1};
};

// Sums of small integers are exact, so a row that is skipped or read twice changes the result.
TEST_P(SequencePoolTest, Float32MatchesPlainLoopsAtEveryWidth) {
  for (const std::int64_t width : sweep_widths) {
    for (const Ints& lengths : random.batches(width)) {
      check_pooling(type, random.ragged(DType::float32, lengths, width, Values::small));
    }
  }
}

TEST_P(SequencePoolTest, OtherDtypesMatchPlainLoops) {
  for (const DType dtype : {DType::float64, DType::float16, DType::bfloat16}) {
    for (const std::int64_t width : {1, 2, 5, 9, 16, 17, 70}) {
      for (const Ints& lengths : random.batches(width)) {
        check_pooling(type, random.ragged(dtype, lengths, width, Values::small));
      }
    }
  }
}

TEST(SequencePool, IntegersMatchPlainLoops) {
  Random random(2);
  for (const std::string type : {"sum", "max", "min"}) {
    for (const DType dtype : id_dtypes) {
      for (const std::int64_t width : {1, 5, 16, 70}) {
        for (const Ints& lengths : random.batches(width)) {
          check_pooling(type, random.ragged(dtype, lengths, width, Values::extreme));
        }
      }
    }
  }
}

TEST_P(SequencePoolTest, NanAndInfinityStayInTheirSequenceAndColumn) {
  for (const DType dtype : float_dtypes) {
    for (const std::int64_t width : {1, 3, 12, 40}) {
      for (const Ints& lengths : {random.lengths(200, 12), Ints{300, 600, 2, 700}}) {
        Array x = random.ragged(dtype, lengths, width, Values::small);
        for (std::size_t count = 0; count < lengths.size() * width / 2; ++count) {
          x.values[random.between(0, std::ssize(x.values) - 1)] = random.one_of(std::array{nan, inf, -inf});
        }
        check_pooling(type, x);
      }
    }
  }
}

TEST_P(SequencePoolTest, SkewedBatchesGiveTheSameBitsOnAnyThreads) {
  for (const std::int64_t width : {1, 5, 50}) {
    Ints lengths = random.lengths(20'000 / width, 30);
    lengths[lengths.size() / 3] = 150'000 / width;
    check_pooling(type, random.ragged(DType::float32, lengths, width), type == "sum" ? 1e-3L : 1e-5L);
  }
}

TEST_P(SequencePoolTest, ASequenceGivesTheSameBitsInAnyBatch) {
  for (const DType dtype : {DType::float32, DType::float64, DType::float16}) {
    for (const std::int64_t width : {1, 2, 7, 16, 17, 100}) {
      expect_independent_sequences(
          pooling(type, random.ragged(dtype, {3, 0, 700, 9, 256, 257, 1, 30}, width)));
    }
  }
}

TEST_P(SequencePoolTest, KeepsTheRowShapeAndTheOuterLevels) {
  for (const Ints& row_shape : {Ints{}, {2, 3}, {2, 1, 2, 1, 2, 1, 2, 2}}) {
    const Levels lod = random.levels(3, 6, 5);
    Ints shape = row_shape;
    shape.insert(shape.begin(), lod.back().back());
    Array x = random.array(DType::float32, shape, Values::small);
    x.lod = lod;
    check_pooling(type, x);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, SequencePoolTest,
                         testing::Values("sum", "average", "sqrt", "max", "min", "first", "last"));

TEST(SequencePool, FirstAndLastStepsTakeAnyDtypeAndPadWithZero) {
  for (const DType dtype : all_dtypes) {
    const Arguments x{{"x", Array{dtype, {3, 2}, {1, 0, 0, 1, 1, 1}, {{0, 2, 2, 3}}}}};
    expect_output({"sequence_first_step", x}, Array{dtype, {3, 2}, {1, 0, 0, 0, 1, 1}});
    expect_output({"sequence_last_step", x}, Array{dtype, {3, 2}, {0, 1, 0, 0, 1, 1}});
  }
}

TEST(SequencePool, LongSumsKeepTheirAccuracy) {
  constexpr std::int64_t rows = 17'825'792;
  const Lod one_sequence = *Lod::from_lengths({{rows}});
  for (const std::int64_t width : {1, 2}) {
    const Tensor ones = *fill_constant({rows, width}, DType::float32, 1)->with_lod(one_sequence);
    EXPECT_EQ(read(*sequence_pool(ones, PoolType::sum)).values.back(), rows);
    const Tensor tenths = *fill(ones, 0.1);
    EXPECT_NEAR(static_cast<double>(read(*sequence_pool(tenths, PoolType::average)).values.back()), 0.1,
                1e-6);
  }
}

TEST(SequencePool, RefusesWhatItCannotPool) {
  const Array x{DType::float16, {1}, {1}, {{0, 1}}};
  expect_refusal(pooling("sum", {DType::float32, {1}, {1}}), StatusCode::invalid_lod, "x has no LoD");
  expect_refusal(pooling("average", {DType::int32, {1}, {1}, x.lod}), StatusCode::invalid_dtype,
                 "x has dtype int32");
  expect_refusal(pooling("median", x), StatusCode::invalid_argument, "pool_type is \"median\"");
  expect_refusal({"sequence_pool", {{"x", x}}, {{"pool_type", "sum"}, {"pad_value", 1e5}}},
                 StatusCode::invalid_argument, "pad_value");
  EXPECT_TRUE(refused(sequence_pool_with_max_index(tensor_of(x), PoolType::min).status(),
                      StatusCode::invalid_argument, "max_index"));
}

}  // namespace
}  // namespace raglan::test
