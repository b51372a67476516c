#include <algorithm>
#include <numeric>

#include "generators/kernels/row_moves/variants.h"
#include "kernels/copy_runs.h"
#include "kernels/move_steps.h"
#include "runtime/dispatch/streamed_copy.h"
#include "tests/support/entries.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

Ints longest_first(const Ints& offsets) {
  Ints order(offsets.size() - 1);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::int64_t entry) { return offsets[entry] - offsets[entry + 1]; });
  return order;
}

Arrays time_steps(const Array& x, std::size_t level) {
  const Ints& offsets = x.lod[level];
  std::vector<Ints> children;
  for (const std::int64_t entry : longest_first(offsets)) {
    children.resize(std::max(std::ssize(children), offsets[entry + 1] - offsets[entry]));
    for (std::int64_t child = offsets[entry]; child < offsets[entry + 1]; ++child) {
      children[child - offsets[entry]].push_back(child);
    }
  }
  Arrays steps;
  for (const Ints& entries : children) steps.push_back(entries_of(x, level + 1, entries));
  return steps;
}

RankTable table_of(const Levels& lod, std::int64_t level = 0) {
  return *lod_rank_table(tensor_of({DType::uint8, {lod.back().back(), 0}, {}, lod}), {.level = level});
}

void check_reorder(const Array& x, const Ints& ranked_offsets) {
  expect_output({"reorder_lod_tensor_by_rank", {{"x", x}, {"rank_table", table_of({ranked_offsets})}}},
                entries_of(x, 0, longest_first(ranked_offsets)));
}

void check_steps(const Array& x, int level) {
  const RankTable table = table_of(x.lod, level);
  const Arrays steps = time_steps(x, level);
  expect_output({"lod_tensor_to_array", {{"x", x}, {"rank_table", table}}}, steps);
  if (steps.empty()) return;
  expect_output({"array_to_lod_tensor", {{"x", steps}, {"rank_table", table}}}, x);
  // These time steps are adjacent in memory, so they take a different code path.
  EXPECT_TRUE(matches(read(*array_to_lod_tensor(*lod_tensor_to_array(tensor_of(x), table), table)), x));
}

TEST(LodRankTable, IsAStableSortLongestFirst) {
  Random random(1);
  for (const std::int64_t longest : {0, 3, 300, 1 << 24}) {
    for (const std::int64_t count : {0, 1, 2, 50, 300}) {
      const Ints lengths = random.lengths(count, longest);
      const Ints order = longest_first(offsets_of(lengths));
      const RankTable table = table_of({offsets_of(lengths)});
      EXPECT_TRUE(std::ranges::equal(table.indices(), order));
      EXPECT_TRUE(std::ranges::equal(table.lengths(), order, {}, {},
                                     [&](std::int64_t entry) { return lengths[entry]; }));
      EXPECT_EQ(table.longer_than(2),
                std::ranges::count_if(lengths, [](std::int64_t length) { return length > 2; }));
      const Number expected = count == 0 ? 0 : std::ranges::max(lengths);
      expect_output({"max_sequence_len", {{"rank_table", table}}}, Array{DType::int64, {1}, {expected}});
    }
  }
}

TEST(LodRankTable, RanksAnyLevelAndRefusesOthers) {
  const Tensor x = tensor_of({DType::int8, {6, 0}, {}, {{0, 1, 3}, {0, 2, 3, 6}}});
  RankTable table;
  ASSERT_TRUE(lod_rank_table_into(table, x, {.level = 1}).ok());
  EXPECT_EQ(to_string(table), "level 1 indices [2, 0, 1] lengths [3, 2, 1]");
  EXPECT_EQ(to_string(*lod_rank_table(x)), "level 0 indices [1, 0] lengths [2, 1]");
  EXPECT_EQ(to_string(*lod_rank_table_spec(x)), "int64 [2]");
  EXPECT_TRUE(
      refused(lod_rank_table_into(table, x, {.level = 2}), StatusCode::invalid_argument, "level is 2"));
  EXPECT_EQ(table.size(), 3);
}

TEST(RowMoves, MatchPlainLoopsAtEveryWidth) {
  Random random(2);
  for (const DType dtype : dtype_of_each_size) {
    for (const std::int64_t width : sweep_widths) {
      const Array x = random.ragged(dtype, random.lengths(width <= 65 ? 50 : 5, 9), width);
      check_reorder(x, x.lod[0]);
      check_reorder(x, random.levels(1, std::ssize(x.lod[0]) - 1, 9)[0]);
      check_reorder({dtype, x.shape, x.values}, random.levels(1, x.rows(), 9)[0]);
      check_steps(x, 0);
    }
  }
}

TEST(RowMoves, MatchPlainLoopsAtEveryLevel) {
  Random random(3);
  for (int trial = 0; trial < 60; ++trial) {
    const int depth = trial % 4 + 1;
    const Levels lod = random.levels(depth, random.between(0, 12), 6);
    Array x = random.array(random.one_of(all_dtypes), {lod.back().back(), random.between(1, 6), 3});
    x.lod = lod;
    check_reorder(x, lod[0]);
    for (int level = 0; level < depth; ++level) check_steps(x, level);
  }
}

TEST(RowMoves, SkewedBatchesAreSharedAmongThreads) {
  Random random(4);
  for (const std::int64_t width : {1, 20, 300}) {
    Ints lengths = random.lengths(20'000 / width, 30);
    lengths[lengths.size() / 3] = 700;
    Array x = random.ragged(DType::float32, lengths, width);
    check_reorder(x, x.lod[0]);
    check_steps(x, 0);
    x.lod.insert(x.lod.begin(), {0, 5, std::ssize(lengths)});
    if (width == 300) check_steps(x, 0);
  }
}

TEST(RowMoves, ResultsTooLargeForTheCacheMatchPlainLoops) {
  Random random(6);
  Ints lengths = random.lengths(800, 40);
  lengths[300] = 900;
  const HostKnobs knobs = std::max<HostKnobs>(
      kernels::copy_runs(4), kernels::move_steps(4, StepMove::into_batch),
      [](const HostKnobs& a, const HostKnobs& b) { return a.streamed_mib < b.streamed_mib; });
  const std::int64_t rows = std::reduce(lengths.begin(), lengths.end());
  const Array x =
      random.ragged(DType::float32, lengths, (knobs.streamed_bytes() / 4 / rows + 64) | 1, Values::small);
  ASSERT_TRUE(StreamedCopy::is_worthwhile(knobs, {nullptr, x.dtype, rows, x.width()}, rows) ||
              !StreamedCopy::available);
  check_reorder(x, x.lod[0]);
  check_steps(x, 0);
}

TEST(RowMoves, RefuseATableThatDoesNotFit) {
  const Array x{DType::float32, {3}, {1, 2, 3}, {{0, 1, 3}}};
  const RankTable table = table_of(x.lod);
  expect_refusal({"reorder_lod_tensor_by_rank", {{"x", x}, {"rank_table", table_of({{0, 3}})}}},
                 StatusCode::invalid_shape, "x has 2 items");
  expect_refusal({"lod_tensor_to_array", {{"x", x}, {"rank_table", table_of({{0, 2, 3}})}}},
                 StatusCode::invalid_lod, "entry 0 of level 0");
  const auto joining = [&](const Arrays& steps) {
    return Case{"array_to_lod_tensor", {{"x", steps}, {"rank_table", table}}};
  };
  const Array first{DType::float32, {2}, {2, 1}};
  expect_refusal(joining({first}), StatusCode::invalid_shape, "x has 1 step,");
  expect_refusal(joining({first, first}), StatusCode::invalid_shape, "step 1 of x has 2 items");
  expect_refusal(joining({first, {DType::int32, {1}, {3}}}), StatusCode::invalid_dtype, "step 1");
  expect_refusal(joining({first, {DType::float32, {1, 2}, {3, 4}}}), StatusCode::invalid_shape,
                 "rows differ");
}

TEST(ShrinkRnnMemory, KeepsTheItemsThatGoOn) {
  Random random(5);
  const RankTable table = table_of({offsets_of({2, 0, 4, 2, 1})});
  const Ints alive{4, 3, 1, 1, 0, 0};
  for (const int depth : {0, 1, 2}) {
    const Levels lod = random.levels(depth, 5, 4);
    Array x = random.array(DType::float32, {depth == 0 ? 5 : lod.back().back(), 3});
    x.lod = lod;
    for (std::int64_t step = 0; step < std::ssize(alive); ++step) {
      Ints kept(alive[step]);
      std::iota(kept.begin(), kept.end(), 0);
      expect_output({"shrink_rnn_memory", {{"x", x}, {"rank_table", table}}, {{"i", step}}},
                    entries_of(x, 0, kept));
    }
  }
}

TEST(ShrinkRnnMemory, IsAView) {
  const Tensor x = *Tensor::from_values({1.0F, 2.0F}, {2});
  const RankTable table = table_of({{0, 2, 3}});
  EXPECT_EQ(shrink_rnn_memory(x, table, 1)->data(), x.data());
  EXPECT_TRUE(refused(shrink_rnn_memory(*shrink_rnn_memory(x, table, 1), table, 0).status(),
                      StatusCode::invalid_shape, "x has 1 item,"));
}

}  // namespace
}  // namespace raglan::test
