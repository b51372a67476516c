#include "tests/support/entries.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

Array under(const Levels& lod, Array x) {
  x.lod = lod;
  return x;
}

const Array four_rows{DType::int32, {4}, {1, 2, 3, 4}, {{0, 1, 4}}};

TEST(LodReset, TakesALodOrOffsets) {
  const Array& x = four_rows;
  const Levels deep{{0, 0, 2}, {0, 3, 4}};
  expect_output({"lod_reset", {{"x", x}}, {{"target_lod", list_of({0, 2, 2, 4})}}}, under({{0, 2, 2, 4}}, x));
  expect_output({"lod_reset", {{"x", x}, {"y", Array{DType::boolean, {4, 0}, {}, deep}}}}, under(deep, x));
  for (const DType dtype : id_dtypes) {
    expect_output(
        {"lod_reset", {{"x", x}, {"y", column_of({0, 4}, dtype)}}, {{"target_lod", list_of({0, 1, 4})}}},
        under({{0, 4}}, x));
  }
}

TEST(LodAppend, AddsALevelInside) {
  const Array& x = four_rows;
  const Ints offsets{0, 2, 2, 3, 4};
  expect_output({"lod_append", {{"x", x}}, {{"level", list_of(offsets)}}}, under({x.lod[0], offsets}, x));
  expect_output({"lod_append", {{"x", under({}, x)}, {"y", column_of(offsets)}}}, under({offsets}, x));
}

TEST(LodEdits, AreViews) {
  const Tensor x = tensor_of(four_rows);
  EXPECT_EQ(lod_reset(x, {.y = x})->data(), x.data());
  EXPECT_EQ(lod_append(x, {.y = tensor_of(column_of({0, 1, 2, 3, 4}))})->data(), x.data());
}

TEST(LodEdits, RefuseOffsetsThatDoNotFit) {
  const Arguments x{{"x", four_rows}};
  for (const Ints& offsets : {Ints{1, 4}, {0, 3, 2, 4}, {0, 3}, {0, 5}}) {
    expect_refusal({"lod_reset", x, {{"target_lod", list_of(offsets)}}}, StatusCode::invalid_lod, "");
  }
  expect_refusal({"lod_append", x, {{"level", list_of({0, 2, 4})}}}, StatusCode::invalid_lod,
                 "the offsets end at 4");
  expect_refusal({"lod_reset", x}, StatusCode::invalid_argument, "there are no offsets");
  expect_refusal({"lod_reset", {{"x", four_rows}, {"y", column_of({0, 4}, DType::float32)}}},
                 StatusCode::invalid_dtype, "y has dtype float32");
}

/// Each entry's mask is true with probability `share` / 10.
void check_sides(const Array& x, int level, int share, Random& random) {
  Ints mask;
  std::array<Ints, 2> entries;
  for (std::int64_t entry = 0; entry < count_entries(x, level); ++entry) {
    mask.push_back(random.between(0, 9) < share ? 1 : 0);
    entries.at(mask.back()).push_back(entry);
  }
  const Array flags = column_of(mask, DType::boolean);
  const Array trues = entries_of(x, level, entries[1]);
  const Array falses = entries_of(x, level, entries[0]);
  expect_outputs({"split_lod_tensor", {{"x", x}, {"mask", flags}}, {{"level", level}}},
                 {{"out_true", trues}, {"out_false", falses}});
  expect_output({"merge_lod_tensor",
                 {{"x", x}, {"mask", flags}, {"in_true", trues}, {"in_false", falses}},
                 {{"level", level}}},
                x);
}

TEST(SplitAndMerge, MatchPlainLoopsAtEveryWidth) {
  Random random(1);
  for (const DType dtype : dtype_of_each_size) {
    for (const std::int64_t width : sweep_widths) {
      check_sides(random.nested(dtype, static_cast<int>(random.between(0, 1)), width <= 33 ? 40 : 6, {width}),
                  0, 5, random);
    }
  }
  check_sides(random.nested(DType::int64, 0, 50'000, {}), 0, 5, random);
  check_sides(random.nested(DType::float32, 1, 3000, {30}), 0, 5, random);
  check_sides(random.nested(DType::float32, 2, 2000, {20}), 0, 5, random);
  check_sides(random.ragged(DType::float32, {700, 1, 0, 900, 500, 2}, 33), 0, 5, random);
}

TEST(SplitAndMerge, WorkOnAnyLevel) {
  Random random(2);
  for (const int depth : {0, 1, 2, 3}) {
    for (int level = 0; level < std::max(depth, 1); ++level) {
      for (const int share : {0, 5, 10}) {
        for (const std::int64_t entries : {0, 9}) {
          check_sides(random.nested(DType::float32, depth, entries, {2}), level, share, random);
        }
      }
    }
  }
}

TEST(SplitAndMerge, TheSidesMayChangeInBetween) {
  const Array x{DType::float32, {3}, {0, 0, 0}, {{0, 2, 3}, {0, 1, 2, 3}}};
  expect_output({"merge_lod_tensor",
                 {{"x", x},
                  {"mask", column_of({1, 0, 1}, DType::boolean)},
                  {"in_true", Array{DType::int8, {3}, {1, 2, 3}, {{0, 0, 3}}}},
                  {"in_false", Array{DType::int8, {1}, {4}, {{0, 1}}}}},
                 {{"level", 1}}},
                Array{DType::int8, {4}, {4, 1, 2, 3}, {{0, 2, 3}, {0, 0, 1, 4}}});
}

TEST(SplitAndMerge, RefuseCountsThatDiffer) {
  const Array mask = column_of({1, 0}, DType::boolean);
  const Array one{DType::int32, {1}, {1}};
  expect_refusal({"split_lod_tensor", {{"x", one}, {"mask", mask}}}, StatusCode::invalid_shape,
                 "mask has 2 values, expected 1");
  expect_refusal({"split_lod_tensor", {{"x", four_rows}, {"mask", mask}}, {{"level", 1}}},
                 StatusCode::invalid_argument, "level is 1");
  expect_refusal({"merge_lod_tensor",
                  {{"x", four_rows}, {"mask", mask}, {"in_true", under({}, four_rows)}, {"in_false", one}}},
                 StatusCode::invalid_shape, "in_true has 4 items");
}

}  // namespace
}  // namespace raglan::test
