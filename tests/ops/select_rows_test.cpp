// The operators that keep some rows of each sequence.
#include <functional>
#include <numeric>

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

/// Applies `positions(sequence, length)`, which lists the rows that a sequence keeps.
Array selected(const Array& x, const std::function<Ints(std::size_t, std::int64_t)>& positions) {
  const Ints& offsets = x.lod.back();
  Array out = x.without_rows();
  out.lod = x.lod;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    for (const std::int64_t position : positions(s, offsets[s + 1] - offsets[s])) {
      out.append_row(x, offsets[s] + position);
    }
    out.lod.back()[s + 1] = out.rows();
  }
  return out;
}

Arrays batches(Random& random) {
  Arrays all;
  for (const DType dtype : dtype_of_each_size) {
    for (const std::int64_t width : {0, 1, 20}) {
      for (const Ints& lengths : random.batches(width)) all.push_back(random.ragged(dtype, lengths, width));
    }
    all.push_back(random.nested(dtype, 3, 5, {2, 2}));
  }
  return all;
}

void check_filter(const Array& x, std::int64_t percent, Random& random) {
  const Array mask = mapped(random.array(DType::boolean, {x.rows()}), DType::boolean,
                            [&](Number) { return random.between(0, 99) < percent; });
  expect_output({"sequence_filter", {{"x", x}, {"mask", mask}}},
                selected(x, [&](std::size_t s, std::int64_t length) {
                  Ints kept;
                  for (std::int64_t i = 0; i < length; ++i) {
                    if (mask.values[x.lod.back()[s] + i] != 0) kept.push_back(i);
                  }
                  return kept;
                }));
}

TEST(SequenceFilter, MatchesPlainLoops) {
  Random random(1);
  for (const Array& x : batches(random)) check_filter(x, random.one_of(Ints{0, 3, 50, 97, 100}), random);
  for (const std::int64_t percent : {2, 50, 100}) {
    check_filter(random.ragged(DType::float32, {64, 100'000, 0, 100'000}, 1), percent, random);
  }
}

TEST(SequenceFilter, TakesAnyByteButZeroAsTrue) {
  const std::array<std::uint8_t, 4> bytes{0, 2, 128, 255};
  const Tensor x = *Tensor::from_sequences<std::int32_t>({{1, 2, 3, 4}});
  const Tensor mask = *Tensor::view(const_cast<std::uint8_t*>(bytes.data()), DType::boolean, {4});
  EXPECT_EQ(read(*sequence_filter(x, mask)).values, (std::vector<Number>{2, 3, 4}));
}

TEST(SequenceTruncate, MatchesPlainLoops) {
  Random random(2);
  for (const Array& x : batches(random)) {
    const std::int64_t most = random.one_of(Ints{0, 1, 3, 256, 1000});
    for (const std::string keep : {"first", "last"}) {
      expect_output({"sequence_truncate", {{"x", x}}, {{"max_length", most}, {"keep", keep}}},
                    selected(x, [&](std::size_t, std::int64_t length) {
                      Ints kept(std::min(length, most));
                      std::iota(kept.begin(), kept.end(), keep == "first" ? 0 : length - std::ssize(kept));
                      return kept;
                    }));
    }
  }
}

TEST(SequenceGather, MatchesPlainLoops) {
  Random random(3);
  for (const Array& x : batches(random)) {
    Array index{random.one_of(id_dtypes)};
    const Array out = selected(x, [&](std::size_t, std::int64_t length) {
      Ints positions(length == 0 ? 0 : random.between(0, 5));
      for (std::int64_t& position : positions) {
        position = random.between(0, length - 1);
        index.values.push_back(position - random.between(0, 1) * length);
      }
      return positions;
    });
    index.shape = {out.rows()};
    index.lod = out.lod;
    expect_output({"sequence_gather", {{"x", x}, {"index", index}}}, out);
  }
}

TEST(SequenceGather, NeverTakesAnUnsignedPositionAsNegative) {
  for (const DType dtype : {DType::uint16, DType::uint32, DType::uint64}) {
    const Array x{DType::float32, {1}, {7}, {{0, 1}}};
    expect_refusal({"sequence_gather", {{"x", x}, {"index", Array{dtype, {1}, {highest(dtype)}, x.lod}}}},
                   StatusCode::out_of_range, "which has 1 row");
  }
}

TEST(SequenceLengths, AreThoseOfTheLastLevel) {
  const Array x{DType::float32, {3, 0}, {}, {{0, 2, 3}, {0, 1, 1, 3}}};
  expect_output({"sequence_lengths", {{"x", x}}}, Array{DType::int64, {3}, {1, 0, 2}, {{0, 2, 3}}});
}

}  // namespace
}  // namespace raglan::test
