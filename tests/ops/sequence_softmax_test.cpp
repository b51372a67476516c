#include <algorithm>
#include <cmath>

#include "generators/kernels/softmax/constants.h"
#include "tests/support/batch.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

void normalise_column(Array& x, std::int64_t begin, std::int64_t end, std::int64_t column) {
  Number top = -inf;
  for (std::int64_t row = begin; row < end; ++row) {
    if (std::isnan(x.at(row, column)) || x.at(row, column) > top) top = x.at(row, column);
  }
  Number sum = 0;
  for (std::int64_t row = begin; row < end; ++row) sum += std::exp(x.at(row, column) - top);
  for (std::int64_t row = begin; row < end; ++row) {
    x.values[row * x.width() + column] =
        top == -inf ? 0 : stored_as(x.dtype, std::exp(x.at(row, column) - top) / sum);
  }
}

void check_softmax(const Array& x) {
  Array out = x;
  const Ints& offsets = x.lod.back();
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    for (std::int64_t column = 0; column < x.width(); ++column) {
      normalise_column(out, offsets[s], offsets[s + 1], column);
    }
  }
  // Rounding `x - max` costs up to 4 ulp here, and summing a block adds more than that again.
  expect_output({"sequence_softmax", {{"x", x}}}, out, {.ulps = size_of(x.dtype) == 2 ? 1.0 : 32.0});
}

TEST(SequenceSoftmax, Float32MatchesPlainLoopsAtEveryWidth) {
  Random random(1);
  for (const std::int64_t width : sweep_widths) {
    for (const Ints& lengths : random.batches(width)) {
      check_softmax(random.ragged(DType::float32, lengths, width));
    }
  }
  check_softmax(random.ragged(DType::float32, {2, 0, 3}, 5000));
}

TEST(SequenceSoftmax, OtherDtypesMatchPlainLoops) {
  Random random(2);
  for (const DType dtype : {DType::float64, DType::float16, DType::bfloat16}) {
    for (const std::int64_t width : {1, 3, 16, 17, 70}) {
      for (const Ints& lengths : random.batches(width)) check_softmax(random.ragged(dtype, lengths, width));
    }
  }
}

TEST(SequenceSoftmax, SkewedBatchesGiveTheSameBitsOnAnyThreads) {
  Random random(3);
  for (const DType dtype : {DType::float32, DType::bfloat16}) {
    for (const std::int64_t width : {1, 4, 5, 50}) {
      Ints lengths = random.lengths(5000 / width, 30);
      lengths[lengths.size() / 3] = 140'000 / width;
      lengths[lengths.size() / 2] = 9000 / width;
      check_softmax(random.ragged(dtype, lengths, width));
    }
  }
}

TEST(SequenceSoftmax, ASequenceGivesTheSameBitsInAnyBatch) {
  Random random(4);
  for (const DType dtype : float_dtypes) {
    for (const std::int64_t width : {1, 2, 7, 16, 17, 100}) {
      expect_independent_sequences(
          {"sequence_softmax", {{"x", random.ragged(dtype, {3, 0, 700, 9, 256, 257, 1, 30}, width)}}});
    }
  }
}

TEST(SequenceSoftmax, NanAndInfinityStayInTheirSequenceAndColumn) {
  Random random(5);
  for (const DType dtype : float_dtypes) {
    for (const std::int64_t width : {1, 3, 40}) {
      const Ints lengths = random.lengths(200, 12);
      Array x = random.ragged(dtype, lengths, width);
      for (std::size_t count = 0; count < lengths.size() * width; ++count) {
        x.values[random.between(0, std::ssize(x.values) - 1)] =
            random.one_of(std::array{nan, inf, -inf, -inf, -inf});
      }
      check_softmax(x);
    }
  }
}

TEST(SequenceSoftmax, BlocksOfALongSequenceAreJoinedWhateverTheyHold) {
  Random random(6);
  for (const DType dtype : float_dtypes) {
    for (const std::int64_t width : {1, 2, 8, 17}) {
      const std::int64_t rows = width < 8 ? 4100 : 520;
      // Each value fills the first three quarters of one sequence, so that it covers whole blocks.
      const std::array<Number, 5> starts{-inf, nan, inf, lowest(dtype), 3};
      Array x = random.ragged(dtype, Ints(starts.size() + 2, rows), width);
      const auto sequence = [&](std::size_t s) {
        return x.values.begin() + static_cast<std::int64_t>(s) * rows * width;
      };
      for (std::size_t s = 0; s < starts.size(); ++s) {
        std::fill_n(sequence(s), rows * width * 3 / 4, starts[s]);
      }
      std::fill(sequence(starts.size()), x.values.end(), -inf);
      x.values.back() = lowest(dtype);
      check_softmax(x);
    }
  }
}

TEST(SequenceSoftmax, EqualValuesGetEqualWeightsInEveryBlock) {
  constexpr std::int64_t rows = 2 * softmax_packed_block + 5;
  Array x{DType::float32, {rows}, std::vector<Number>(rows), {{0, rows}}};
  x.values[0] = 1;
  x.values[softmax_packed_block] = 2;
  const Array weights = output_of({"sequence_softmax", {{"x", x}}});
  EXPECT_EQ(std::ranges::count(weights.values, weights.values[1]), rows - 2);
}

TEST(SequenceSoftmax, LengthsAroundWindowsAndBlocks) {
  Random random(7);
  for (const std::int64_t width : {1, 2, 4, 8}) {
    for (const std::int64_t elements : {16, 2048, 2048 + 64, 4096}) {
      const std::int64_t rows = elements / width;
      check_softmax(random.ragged(DType::float32, {rows - 1, rows, rows + 1, 1, rows + 1}, width));
    }
  }
}

TEST(SequenceSoftmax, TinyWeightsFadeThroughTheSubnormals) {
  for (const auto& [dtype, least] : {std::pair{DType::float32, -120}, {DType::float64, -760}}) {
    Array x{dtype, {1 - least}, {}, {{0, 1 - least}}};
    for (int value = 0; value >= least; --value) x.values.push_back(value);
    check_softmax(x);
  }
}

TEST(SequenceSoftmax, SubtractsTheMaximumAndKeepsEveryLevel) {
  for (const DType dtype : float_dtypes) {
    const Levels lod{{0, 1, 3}, {0, 2, 4, 6}};
    const Array x{
        dtype, {6}, {highest(dtype), highest(dtype), lowest(dtype), highest(dtype), -inf, -inf}, lod};
    expect_output({"sequence_softmax", {{"x", x}}}, Array{dtype, {6}, {0.5, 0.5, 0, 1, 0, 0}, lod});
  }
}

TEST(SequenceSoftmax, RefusesATensorWithoutSequences) {
  expect_refusal({"sequence_softmax", {{"x", Array{DType::float32, {1}, {1}}}}}, StatusCode::invalid_lod,
                 "x has no LoD");
}

}  // namespace
}  // namespace raglan::test
