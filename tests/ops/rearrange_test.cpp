// The operators that move the rows of sequences without interpreting their values.
#include <algorithm>

#include "tests/support/entries.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

/// Returns an array that has the given LoD and no elements.
Array lod_only(const Levels& lod) { return {DType::int8, {lod.back().back(), 0}, {}, lod}; }

void check_reverse(const Array& x, Random& /*random*/) {
  const Array out = rewritten(x, [&](Array& to, auto, std::int64_t begin, std::int64_t end) {
    while (end > begin) to.append_row(x, --end);
  });
  expect_output({"sequence_reverse", {{"x", x}}}, out);
}

void check_slice(const Array& x, Random& random) {
  Ints offset;
  Ints length;
  const Array out = rewritten(x, [&](Array& to, auto, std::int64_t begin, std::int64_t end) {
    offset.push_back(random.between(0, (end - begin + 3) / 4));
    length.push_back(random.between((end - begin - offset.back()) / 2, end - begin - offset.back()));
    for (std::int64_t i = 0; i < length.back(); ++i) to.append_row(x, begin + offset.back() + i);
  });
  expect_output({"sequence_slice",
                 {{"x", x}, {"offset", column_of(offset, DType::int32)}, {"length", column_of(length)}}},
                out);
}

void check_concat(const Array& x, Random& random) {
  Arrays xs{x};
  for (std::int64_t more = random.between(0, 2); more > 0; --more) {
    const Array other = rewritten(x, [&](Array& to, auto...) {
      for (std::int64_t left = x.rows() > 0 ? random.between(0, 3) : 0; left > 0; --left) {
        to.append_row(x, random.between(0, x.rows() - 1));
      }
    });
    xs.insert(xs.begin() + random.between(0, std::ssize(xs)), other);
  }
  const Array out = rewritten(x, [&](Array& to, std::int64_t s, auto...) {
    for (const Array& part : xs) {
      for (std::int64_t row = part.lod.back()[s]; row < part.lod.back()[s + 1]; ++row) {
        to.append_row(part, row);
      }
    }
  });
  expect_output({"sequence_concat", {{"xs", xs}}}, out);
}

Ints repeated(const Ints& offsets) {
  Ints items;
  for (std::int64_t item = 0; item + 1 < std::ssize(offsets); ++item) items.resize(offsets[item + 1], item);
  return items;
}

void check_expand(const Array& x, Random& random) {
  const Levels repeats = random.levels(2, count_entries(x, 0), 3);
  expect_output({"sequence_expand", {{"x", x}, {"y", lod_only(repeats)}}, {{"ref_level", 0}}},
                entries_of(x, 0, repeated(repeats[0])));
}

/// Checks `sequence_expand_as`, which repeats each random row to the length of a sequence of `y`.
void check_expand_as(const Array& y, Random& random) {
  Ints shape = y.shape;
  shape[0] = std::ssize(y.lod.back()) - 1;
  const Array x = random.array(y.dtype, shape);
  Array out = entries_of(x, 0, repeated(y.lod.back()));
  if (y.rows() < 1000) expect_output({"sequence_expand", {{"x", x}, {"y", lod_only(y.lod)}}}, out);
  out.lod = y.lod;
  expect_output({"sequence_expand_as", {{"x", x}, {"y", lod_only(y.lod)}}}, out);
}

void check_padding(const Array& x, Random& random) {
  const Ints lengths = lengths_of(x.lod.back());
  const std::int64_t longest = lengths.empty() ? 0 : std::ranges::max(lengths);
  const std::int64_t steps = longest + random.between(0, 1) * 2;
  Case padding{"sequence_pad", {{"x", x}}, {{"maxlen", steps == longest ? -1 : steps}}};
  Array filler{x.dtype, {}, {0}};
  if (const std::int64_t kind = random.between(0, 2); kind > 0) {
    padding.inputs["pad_value"] = filler =
        random.array(x.dtype, kind == 1 ? Ints{1} : Ints(x.shape.begin() + 1, x.shape.end()));
  }

  Array padded{x.dtype, x.shape};
  padded.shape[0] = steps;
  padded.shape.insert(padded.shape.begin(), std::ssize(lengths));
  for (std::size_t s = 0; s < lengths.size(); ++s) {
    for (std::int64_t step = 0; step < steps; ++step) {
      for (std::int64_t column = 0; column < x.width(); ++column) {
        padded.values.push_back(step < lengths[s] ? x.at(x.lod.back()[s] + step, column)
                                                  : filler.values[column % filler.values.size()]);
      }
    }
  }
  expect_outputs(padding, {{"out", padded}, {"length", column_of(lengths)}});

  Array unpadded{x.dtype, x.shape.size() == 1 ? Ints{x.rows(), 1} : x.shape, x.values, {x.lod.back()}};
  expect_output({"sequence_unpad", {{"x", padded}, {"length", column_of(lengths, random.one_of(id_dtypes))}}},
                unpadded);
}

struct Check {
  const char* name;
  void (*run)(const Array& x, Random& random);
};

class Rearranging : public testing::TestWithParam<Check> {
 protected:
  void check(const Array& x) { GetParam().run(x, random); }

  Random random{1};
};

TEST_P(Rearranging, MatchesPlainLoopsAtEveryWidth) {
  for (const DType dtype : dtype_of_each_size) {
    for (const std::int64_t width : sweep_widths) {
      check(random.ragged(dtype, random.lengths(width <= 33 ? 30 : 4, 7), width));
    }
  }
}

// A one-column tensor is copied in windows, which can extend past its ends and span short sequences.
TEST_P(Rearranging, MatchesPlainLoopsOnColumns) {
  for (const DType dtype : dtype_of_each_size) {
    for (const Ints& lengths : random.batches(1)) check(random.ragged(dtype, lengths, 1));
    for (int count = 1; count < 25; ++count) {
      check(random.ragged(dtype, random.lengths(1 + count / 2, 40), 1));
    }
  }
}

TEST_P(Rearranging, WorksAtAnyDepthAndRowShape) {
  for (const int depth : {1, 2, 3}) {
    for (const Ints& row_shape : {Ints{}, {2, 3}, {0, 2}}) {
      for (const std::int64_t entries : {0, 1, 7}) {
        check(random.nested(DType::float32, depth, entries, row_shape));
      }
    }
  }
}

TEST_P(Rearranging, SharesLargeBatchesAmongThreads) {
  check(random.ragged(DType::int64, random.lengths(6000, 50), 1));
  check(random.ragged(DType::float32, {3, 0, 2500, 1, 700}, 33));
}

// The CPU copies with a kernel only if the runs are long on average. The short ones here take its narrower
// windows.
TEST_P(Rearranging, MatchesPlainLoopsOnLongSequencesBesideShortOnes) {
  for (const DType dtype : dtype_of_each_size) {
    check(random.ragged(dtype, {1, 0, 9, 240'000 / size_of(dtype), 50}, 3));
  }
}

TEST_P(Rearranging, SlowResultsTooLargeForTheCacheMatchPlainLoops) {
  check(random.ragged(DType::float64, {900, 0, 1100, 3, 1000, 1200}, 1031));
}

INSTANTIATE_TEST_SUITE_P(Each, Rearranging,
                         testing::Values(Check{"reverse", check_reverse}, Check{"slice", check_slice},
                                         Check{"concat", check_concat}, Check{"expand", check_expand},
                                         Check{"expand_as", check_expand_as},
                                         Check{"padding", check_padding}),
                         [](const auto& info) { return info.param.name; });

TEST(SequenceReshape, IsAViewWithScaledOffsets) {
  Random random(2);
  const Array x = random.nested(DType::int32, 2, 5, {6});
  Array out{x.dtype, {x.rows() * 3, 2}, x.values, x.lod};
  for (std::int64_t& offset : out.lod[1]) offset *= 3;
  expect_output({"sequence_reshape", {{"x", x}}, {{"new_dim", 2}}}, out);
  expect_output({"sequence_reshape", {{"x", out}}, {{"new_dim", 6}}}, x);

  const Tensor tensor = tensor_of(x);
  EXPECT_EQ(sequence_reshape(tensor, 3)->data(), tensor.data());
}

TEST(RearrangingRefusals, NameThePosition) {
  const Array x{DType::float32, {3, 1}, {1, 2, 3}, {{0, 1, 3}}};
  const auto slicing = [&](const Ints& offset, const Ints& length) {
    return Case{"sequence_slice", {{"x", x}, {"offset", column_of(offset)}, {"length", column_of(length)}}};
  };
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  for (const Ints& range : {Ints{-1, 1}, {0, -1}, {1, 2}, {3, 0}, {most, most}, {-most - 1, 0}}) {
    expect_refusal(slicing({0, range[0]}, {1, range[1]}), StatusCode::out_of_range, "at position 1,");
  }
  expect_refusal(slicing({0}, {1, 1}), StatusCode::invalid_shape, "offset has 1 value, expected 2");

  const Array padded{DType::float32, {2, 1}, {1, 2}};
  for (const std::int64_t length : Ints{-1, 2, most}) {
    expect_refusal({"sequence_unpad", {{"x", padded}, {"length", column_of({1, length})}}},
                   StatusCode::out_of_range, "at position 1,");
  }
  expect_refusal({"sequence_pad", {{"x", x}}, {{"maxlen", 1}}}, StatusCode::invalid_argument,
                 "sequence 1 of x has 2 rows");
  expect_refusal({"sequence_reshape", {{"x", x}}, {{"new_dim", 2}}}, StatusCode::invalid_shape,
                 "sequence 0 of x has 1 element,");
}

TEST(RearrangingRefusals, NameWhatDoesNotMatch) {
  const Array x{DType::float32, {3, 1}, {1, 2, 3}, {{0, 1, 3}}};
  const auto joining = [&](const Array& other) {
    return Case{"sequence_concat", {{"xs", Arrays{x, other}}}};
  };
  expect_refusal(joining({DType::int32, x.shape, x.values, x.lod}), StatusCode::invalid_dtype,
                 "xs[1] has dtype int32");
  expect_refusal(joining({x.dtype, {3}, x.values, x.lod}), StatusCode::invalid_shape, "xs[1] has shape [3]");
  expect_refusal(joining({x.dtype, x.shape, x.values, {{0, 3}}}), StatusCode::invalid_lod,
                 "xs[1] has 1 sequence,");
  expect_refusal(joining({x.dtype, x.shape, x.values, {{0, 2}, {0, 1, 3}}}), StatusCode::invalid_lod,
                 "xs[1] has 2 LoD levels");
  expect_refusal({"sequence_expand", {{"x", x}, {"y", lod_only({{0, 1}})}}}, StatusCode::invalid_shape,
                 "x has 2 items");
  expect_refusal({"sequence_expand_as", {{"x", x}, {"y", x}}}, StatusCode::invalid_shape,
                 "x has 3 rows, but y has 2");
}

TEST(RearrangingRefusals, ComeAtOnceForAResultThatIsTooLarge) {
  const Array x{DType::float32, {1, 1}, {1}, {{0, 1}}};
  constexpr std::int64_t many = std::int64_t{1} << 62;
  const Tensor y = *full({many, 0}, 0, {.dtype = DType::int8})->with_lod(*Lod::from_offsets({{0, many}}));
  EXPECT_TRUE(refused(sequence_expand(tensor_of(x), y).status(), StatusCode::too_large, "y asks for"));
  expect_refusal({"sequence_pad", {{"x", x}}, {{"maxlen", many}}}, StatusCode::too_large, "");
}

}  // namespace
}  // namespace raglan::test
