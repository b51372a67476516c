#include <algorithm>
#include <optional>

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

void check_lookup(const Array& ids, const Array& table, Ints shape,
                  std::optional<std::int64_t> padding_idx = {}) {
  shape.push_back(table.width());
  Array out{table.dtype, shape, {}, ids.lod};
  for (const Number id : ids.values) {
    const bool padding = padding_idx && (id == *padding_idx || id == *padding_idx + table.rows());
    for (std::int64_t column = 0; column < table.width(); ++column) {
      out.values.push_back(padding ? 0 : table.at(static_cast<std::int64_t>(id), column));
    }
  }
  Case call{"lookup_table", {{"ids", ids}, {"table", table}}};
  if (padding_idx) call.attrs.emplace("padding_idx", *padding_idx);
  expect_output(call, out);
}

TEST(LookupTable, MatchesPlainLoopsAtEveryWidth) {
  Random random(1);
  for (const DType dtype : dtype_of_each_size) {
    for (const std::int64_t width : sweep_widths) {
      for (const DType id_dtype : id_dtypes) {
        const Array table = random.array(dtype, {6, width}, Values::extreme);
        const Array ids = random.ids(id_dtype, {random.between(0, width < 64 ? 200 : 12)}, table.rows());
        check_lookup(ids, table, ids.shape);
        check_lookup(ids, table, ids.shape, random.between(-6, 5));
      }
    }
  }
  check_lookup(random.ids(DType::int64, {9000}, 500), random.array(DType::float32, {500, 20}), {9000}, 7);
}

TEST(LookupTable, AResultTooLargeForTheCacheMatchesPlainLoops) {
  Random random(4);
  const Array ids = random.ids(DType::int32, {50'000}, 30);
  check_lookup(ids, random.array(DType::float64, {30, 33}), ids.shape, 7);
}

TEST(LookupTable, DropsALastDimensionOfOneAndKeepsTheLod) {
  Random random(2);
  const Array table = random.array(DType::float32, {4, 3});
  Array ids = random.ids(DType::int64, {5, 1}, 4);
  ids.lod = {{0, 2}, {0, 1, 5}};
  check_lookup(ids, table, {5});
  check_lookup(random.ids(DType::int32, {2, 5}, 4), table, {2, 5});
  check_lookup(random.ids(DType::int32, {1}, 4), table, {1});
  check_lookup(random.ids(DType::int32, {}, 4), table, {});
}

TEST(LookupTable, RefusesAnIdOutsideTheTableByPosition) {
  Random random(3);
  const Array table = random.array(DType::float32, {4, 2});
  for (const DType dtype : id_dtypes) {
    for (const Number stray :
         {-1.0L, 4.0L, lowest(dtype), highest(dtype), dtype == DType::int64 ? 0x1p32L : 5}) {
      Array ids = random.ids(dtype, {1001}, 4);
      const std::int64_t position = random.one_of(Ints{0, 500, 1000});
      ids.values[position] = stray;
      expect_refusal({"lookup_table", {{"ids", ids}, {"table", table}}}, StatusCode::out_of_range,
                     "at position " + std::to_string(position) + ",");
    }
  }
  const Array zero{DType::int32, {1}, {0}};
  expect_refusal({"lookup_table", {{"ids", zero}, {"table", table.without_rows()}}}, StatusCode::out_of_range,
                 "table has 0 rows");
  expect_refusal({"lookup_table", {{"ids", zero}, {"table", table}}, {{"padding_idx", 4}}},
                 StatusCode::out_of_range, "padding_idx is 4");
}

}  // namespace
}  // namespace raglan::test
