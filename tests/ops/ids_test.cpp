// The operators that read or make columns of ids.
#include <algorithm>

#include "tests/support/entries.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

/// Returns id columns of both dtypes and both shapes. They include empty, short and deeply nested columns,
/// and a column large enough to be split among threads.
Arrays columns_of_ids(Random& random, std::int64_t count) {
  Arrays columns{random.ragged_ids(DType::int64, random.lengths(6000, 60), count)};
  for (const DType dtype : id_dtypes) {
    for (const Ints& lengths : random.batches(1)) columns.push_back(random.ragged_ids(dtype, lengths, count));
    for (int sequences = 1; sequences < 12; ++sequences) {
      columns.push_back(random.ragged_ids(dtype, random.lengths(sequences, 40), count));
    }
    columns.push_back(
        mapped(random.nested(dtype, 3, 6, {}), dtype, [&](Number) { return random.between(0, count - 1); }));
  }
  return columns;
}

TEST(SequencePositions, CountsFromZeroInEachSequence) {
  Random random(1);
  for (const Array& x : columns_of_ids(random, 2)) {
    Array out{DType::int64, {x.rows(), 1}, {}, x.lod};
    for (const std::int64_t length : lengths_of(x.lod.back())) {
      for (std::int64_t position = 0; position < length; ++position) out.values.push_back(position);
    }
    expect_output({"sequence_positions", {{"x", x}}}, out);
  }
}

TEST(SequenceEnumerate, MatchesPlainLoops) {
  Random random(2);
  for (const Array& x : columns_of_ids(random, 1000)) {
    const std::int64_t size = x.rows() > 5000 ? 3 : random.one_of(Ints{1, 2, 3, 4, 5, 9, 17, 70});
    Array out{x.dtype, {x.rows(), size}, {}, x.lod};
    const Ints& offsets = x.lod.back();
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
      for (std::int64_t row = offsets[s]; row < offsets[s + 1]; ++row) {
        for (std::int64_t next = row; next < row + size; ++next) {
          out.values.push_back(next < offsets[s + 1] ? x.values[next] : -7);
        }
      }
    }
    expect_output({"sequence_enumerate", {{"x", x}}, {{"win_size", size}, {"pad_value", -7}}}, out);
  }
}

// Long token lists use a different search algorithm from short lists.
TEST(SequenceErase, MatchesPlainLoopsWithListsOfAnyLength) {
  Random random(3);
  for (const Array& x : columns_of_ids(random, 100)) {
    Ints tokens(random.one_of(Ints{0, 1, 5, 32, 33, 64, 65, 300}));
    std::ranges::generate(tokens, [&] { return random.between(-5, 105); });
    const Array out = rewritten(x, [&](Array& to, auto, std::int64_t begin, std::int64_t end) {
      for (std::int64_t row = begin; row < end; ++row) {
        if (std::ranges::count(tokens, x.values[row]) == 0) to.append_row(x, row);
      }
    });
    expect_output({"sequence_erase", {{"x", x}}, {{"tokens", list_of(tokens)}}}, out);
  }
}

TEST(SequenceErase, ComparesEveryBitOfAnId) {
  constexpr std::int64_t high = std::int64_t{1} << 32;
  for (const std::size_t count : {1, 40}) {
    const auto erasing = [&](const Array& x) {
      return Case{"sequence_erase", {{"x", x}}, {{"tokens", list_of(Ints(count, high))}}};
    };
    expect_output(erasing({DType::int64, {3}, {0, high, -high}, {{0, 3}}}),
                  Array{DType::int64, {2}, {0, -high}, {{0, 2}}});
    const Array zero{DType::int32, {1}, {0}, {{0, 1}}};
    expect_output(erasing(zero), zero);
  }
}

TEST(CtcAlign, MergesWithinASequenceAndThenDropsBlanks) {
  Random random(4);
  for (const Array& x : columns_of_ids(random, 3)) {
    for (const bool merge : {true, false}) {
      const std::int64_t blank = random.between(0, 3);
      const Array out = rewritten(x, [&](Array& to, auto, std::int64_t begin, std::int64_t end) {
        for (std::int64_t row = begin; row < end; ++row) {
          const bool repeats = merge && row > begin && x.values[row] == x.values[row - 1];
          if (!repeats && x.values[row] != blank) to.append_row(x, row);
        }
      });
      expect_output({"ctc_align", {{"x", x}}, {{"blank", blank}, {"merge_repeated", merge}}}, out);
    }
  }
}

TEST(SequenceMask, MatchesPlainLoops) {
  Random random(5);
  for (const DType dtype : all_dtypes) {
    for (const Ints& shape : {Ints{}, {0}, {9}, {2, 1, 3}, {dtype == DType::int64 ? 3000 : 2}}) {
      const Array x = random.ids(random.one_of(id_dtypes), shape, 70);
      const std::int64_t maxlen = random.one_of(Ints{-1, -1, 0, 1, 3, 16, 33, 130});
      Array out{dtype, shape};
      out.shape.push_back(maxlen >= 0        ? maxlen
                          : x.values.empty() ? 0
                                             : static_cast<std::int64_t>(std::ranges::max(x.values)));
      for (const Number length : x.values) {
        for (std::int64_t step = 0; step < out.shape.back(); ++step) {
          out.values.push_back(step < length ? 1 : 0);
        }
      }
      expect_output({"sequence_mask", {{"x", x}}, {{"maxlen", maxlen}, {"dtype", name(dtype)}}}, out);
    }
  }
  expect_output({"sequence_mask", {{"x", column_of({std::int64_t{1} << 32})}}, {{"maxlen", 2}}},
                Array{DType::int64, {1, 2}, {1, 1}});
  expect_refusal({"sequence_mask", {{"x", column_of({1, 0, -1})}}}, StatusCode::out_of_range,
                 "-1 at position 2");
}

Case scattering(const Array& x, const Array& index, const Array& updates) {
  return {"sequence_scatter", {{"x", x}, {"index", index}, {"updates", updates}}};
}

TEST(SequenceScatter, MatchesPlainLoops) {
  Random random(6);
  for (const std::int64_t width : {1, 6, 37}) {
    for (const Array& index : columns_of_ids(random, width)) {
      const DType dtype = random.one_of(number_dtypes);
      const Values values = is_float(dtype) ? Values::small : Values::extreme;
      const Ints& offsets = index.lod.back();
      const Array x = random.array(dtype, {std::ssize(offsets) - 1, width}, values);
      Array updates = random.array(dtype, index.shape, values);
      updates.lod = index.lod;
      Array out = x;
      for (std::int64_t s = 0; s < x.rows(); ++s) {
        for (std::int64_t row = offsets[s]; row < offsets[s + 1]; ++row) {
          Number& sum = out.values[s * width + static_cast<std::int64_t>(index.values[row])];
          sum = stored_as(is_float(dtype) ? DType::float64 : dtype, sum + updates.values[row]);
        }
      }
      expect_output(scattering(x, index, updates), mapped(out, dtype, std::identity()), either_zero);
      if (x.rows() < 100) expect_works_in_place(scattering(x, index, updates), "x");
    }
  }
}

TEST(SequenceScatter, RoundsOnce) {
  const Array ones{DType::float16, {3000}, std::vector<Number>(3000, 1), {{0, 3000}}};
  const Array zeros = mapped(ones, DType::int32, [](Number) { return 0; });
  expect_output(scattering({DType::float16, {1, 1}, {0}}, zeros, ones),
                Array{DType::float16, {1, 1}, {3000}});
}

TEST(SequenceScatter, RefusesAColumnOutsideXByPosition) {
  const Array x{DType::float32, {1, 2}, {1, 2}};
  const Array updates{DType::float32, {2}, {1, 2}, {{0, 2}}};
  for (const Number stray : {-1.0L, 2.0L, 0x1p32L}) {
    expect_refusal(scattering(x, {DType::int64, {2}, {0, stray}, updates.lod}, updates),
                   StatusCode::out_of_range, "at position 1,");
  }
  expect_refusal(scattering(x, {DType::int64, {2}, {0, 0}, {{0, 1, 2}}}, updates), StatusCode::invalid_lod,
                 "different LoDs");
}

TEST(Ids, MustBeAColumn) {
  const Arguments pairs{{"x", Array{DType::int64, {1, 2}, {1, 2}, {{0, 1}}}}};
  expect_refusal({"ctc_align", pairs}, StatusCode::invalid_shape, "expected a column");
  expect_refusal({"sequence_erase", pairs, {{"tokens", list_of({1})}}}, StatusCode::invalid_shape,
                 "expected a column");
  expect_refusal({"sequence_enumerate", pairs, {{"win_size", 2}}}, StatusCode::invalid_shape,
                 "expected a column");
}

}  // namespace
}  // namespace raglan::test
