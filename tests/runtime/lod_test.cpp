#include "tests/support/expect.h"

namespace raglan::test {
namespace {

TEST(Lod, OffsetsAndLengthsGiveTheSameValue) {
  const Lod lod = *Lod::from_offsets({{0, 2, 2, 3}, {0, 1, 3, 6}});
  EXPECT_EQ(lod, *Lod::from_lengths({{2, 0, 1}, {1, 2, 3}}));
  EXPECT_NE(lod, *Lod::from_lengths({{1, 2, 3}}));
  EXPECT_EQ(lod.depth(), 2);
  EXPECT_EQ(lod.sequences(), 3);
  EXPECT_EQ(lod.rows(), 6);
  EXPECT_EQ(lod.lengths(0), (Ints{2, 0, 1}));
  EXPECT_TRUE(lod.offsets(2).empty() && lod.offsets(-3).empty());
  EXPECT_EQ(lod.lengths(), lod.lengths(1));
  EXPECT_EQ(lod.lengths(-2), lod.lengths(0));
}

TEST(Lod, NoLevelsIsNotALevelOfNoSequences) {
  EXPECT_EQ(*Lod::from_offsets(Levels()), Lod());
  EXPECT_EQ(Lod::from_lengths(Levels(1))->depth(), 1);
  EXPECT_EQ(Lod::from_offsets({{0}})->sequences(), 0);
}

TEST(Lod, HasAnyDepth) {
  Array x{DType::float32, {1}, {4}, Levels(1000, {0, 1})};
  EXPECT_EQ(output_of({"sequence_last_step", {{"x", x}}}).lod.size(), 999U);
}

TEST(Lod, RefusalsNameTheLevelAndPosition) {
  const std::vector<std::pair<Levels, std::string>> broken{
      {{{}}, "level 0 has no offsets"},
      {{{0, 1}, {1, 2}}, "level 1: the offset at position 0 is 1"},
      {{{0, 3, 2}}, "level 0: the offsets decrease from 3 to 2 at position 2"},
      {{{0, 2}, {0, 5}}, "level 0: the offsets end at 2 (position 1) but level 1 has size 1"}};
  for (const auto& [levels, words] : broken) {
    EXPECT_TRUE(refused(Lod::from_offsets(levels).status(), StatusCode::invalid_lod, words));
  }
  EXPECT_TRUE(refused(Lod::from_lengths({{1, -1}}).status(), StatusCode::invalid_lod, "position 1 is -1"));
  EXPECT_TRUE(refused(Lod::from_lengths({Ints(3, std::int64_t{1} << 62)}).status(), StatusCode::too_large,
                      "position 1"));
}

}  // namespace
}  // namespace raglan::test
