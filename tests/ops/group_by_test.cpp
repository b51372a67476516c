// `group_by` and `scatter_pool`.
#include <map>

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

constexpr std::array key_dtypes{DType::int16,  DType::uint16, DType::int32,
                                DType::uint32, DType::int64,  DType::uint64};

void check_groups(const Array& keys, std::optional<std::int64_t> groups = {}) {
  std::map<Number, std::vector<Number>> rows;
  for (std::int64_t key = 0; key < groups.value_or(0); ++key) rows[key];
  for (std::int64_t row = 0; row < keys.rows(); ++row) rows[keys.values[row]].push_back(row);
  Array out{DType::int64, {keys.rows()}, {}, {{0}}};
  Array group_keys{keys.dtype, {std::ssize(rows)}};
  for (const auto& [key, members] : rows) {
    group_keys.values.push_back(key);
    out.values.insert(out.values.end(), members.begin(), members.end());
    out.lod[0].push_back(std::ssize(out.values));
  }
  Case call{"group_by", {{"keys", keys}}};
  if (groups) call.attrs["groups"] = *groups;
  expect_outputs(call, {{"out", out}, {"group_keys", group_keys}});
}

TEST(GroupBy, MatchesPlainLoops) {
  Random random(1);
  for (const DType dtype : key_dtypes) {
    for (const std::int64_t count : {0, 1, 70, 1000}) {
      check_groups(random.array(dtype, {count}, Values::extreme));
      check_groups(random.ids(dtype, {count, 1}, 50), 60);
      for (const Number end : {lowest(dtype), highest(dtype) - 49}) {
        check_groups(mapped(random.ids(dtype, {count}, 50), dtype, [&](Number key) { return end + key; }));
      }
    }
  }
}

TEST(GroupBy, TakesKeysOfEightBits) {
  for (const DType dtype : {DType::int8, DType::uint8}) {
    check_groups(Random(4).array(dtype, {1000}, Values::extreme));
    check_groups(Random(5).ids(dtype, {70}, 50), 60);
  }
}

TEST(GroupBy, ThreadsShareTheKeys) {
  Random random(2);
  check_groups(random.ids(DType::int32, {70'000}, 3000));
  check_groups(random.ids(DType::int64, {70'000}, 1'000'000'000));
}

TEST(GroupBy, RefusesKeysOutsideTheGroups) {
  for (const Number stray : {-1, 3}) {
    expect_refusal({"group_by", {{"keys", Array{DType::int32, {3}, {0, stray, stray}}}}, {{"groups", 3}}},
                   StatusCode::out_of_range, "at position 1, but groups is 3");
  }
  expect_refusal({"group_by", {{"keys", Array{DType::int16, {1}, {0}}}}, {{"groups", 32769}}},
                 StatusCode::invalid_argument, "cannot hold");
}

TEST(ScatterPool, HasTheBitsOfPoolingTheGatheredRows) {
  Random random(3);
  for (const std::string type : {"sum", "average", "max", "min", "sqrt", "first", "last"}) {
    for (const std::int64_t width : {1, 5, 32, 100}) {
      // Half of the rows are in two groups of several blocks.
      const std::int64_t groups = width == 1 ? 3000 : 40;
      const Array index =
          mapped(random.ids(DType::int64, {width == 1 ? 40'000 : 1500}, 2 * groups), DType::int64,
                 [&](Number key) { return key < groups ? key : 3 + 7 * random.between(0, 1); });
      const bool takes_integers = type != "average" && type != "sqrt";
      const Array x = random.array(
          takes_integers ? random.one_of(number_dtypes) : random.one_of(float_dtypes), {index.rows(), width});
      const Array order = output_of({"group_by", {{"keys", index}}, {{"groups", groups + 1}}});
      const Array gathered = output_of({"gather", {{"x", x}, {"index", order}}});
      expect_output({"scatter_pool",
                     {{"x", x}, {"index", index}},
                     {{"groups", groups + 1}, {"pool_type", type}, {"pad_value", 3}}},
                    output_of({"sequence_pool", {{"x", gathered}}, {{"pool_type", type}, {"pad_value", 3}}}));
    }
  }
}

}  // namespace
}  // namespace raglan::test
