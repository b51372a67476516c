// The dense operators that work along one dimension.
#include <cmath>

#include "tests/support/entries.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

const std::vector<Ints> shapes{{0},     {1},      {300},    {5, 0},     {0, 5},         {40, 3},
                               {7, 33}, {3, 270}, {270, 2}, {3, 4, 17}, {2, 1, 2, 3, 1}};

/// A view of a tensor as three dimensions, with `axis` in the middle.
struct Lines {
  Lines(const Array& x, std::int64_t axis)
      : x(x),
        outer(product({x.shape.begin(), x.shape.begin() + axis})),
        size(x.shape[axis]),
        inner(product({x.shape.begin() + axis + 1, x.shape.end()})) {}

  [[nodiscard]] Number at(std::int64_t plane, std::int64_t entry, std::int64_t column) const {
    return x.values[(plane * size + entry) * inner + column];
  }
  void append_to(Array& out, std::int64_t plane, std::int64_t entry) const {
    for (std::int64_t column = 0; column < inner; ++column) out.values.push_back(at(plane, entry, column));
  }

  const Array& x;
  std::int64_t outer, size, inner;
};

/// Calls `visit(x, axis)` for each axis of each shape. Some of the inputs have a LoD.
void for_each_axis(Random& random, DType dtype, const auto& visit) {
  for (const Ints& shape : shapes) {
    for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis) {
      Array x = random.array(dtype, shape, Values::small);
      if (random.between(0, 1) == 0) x.lod = {{0, 2}, {0, shape[0] / 2, shape[0]}};
      visit(x, axis);
    }
  }
}

/// Returns `axis` or its negative equivalent, at random. The rows of a tensor with a LoD are only axis 0.
std::int64_t named(std::int64_t axis, const Array& x, Random& random) {
  if (axis == 0 && !x.lod.empty()) return 0;
  return axis - random.between(0, 1) * std::ssize(x.shape);
}

Number reduced(const std::string& op, const Lines& lines, std::int64_t plane, std::int64_t column) {
  Number sum = 0;
  const int sign = op == "reduce_min" ? -1 : 1;
  Number peak = is_float(lines.x.dtype) ? -sign * inf
                : sign > 0              ? lowest(lines.x.dtype)
                                        : highest(lines.x.dtype);
  std::int64_t place = -1;
  for (std::int64_t entry = 0; entry < lines.size; ++entry) {
    const Number value = lines.at(plane, entry, column);
    sum += value;
    if (place >= 0 && (std::isnan(peak) || sign * value <= sign * peak)) continue;
    peak = value;
    place = entry;
  }
  return op == "reduce_sum" ? sum : op == "reduce_mean" ? sum / lines.size : op == "arg_max" ? place : peak;
}

class ReductionTest : public testing::TestWithParam<std::string> {
 protected:
  void check(const Array& x, std::int64_t axis) {
    const bool keep_dim = random.between(0, 1) == 0;
    Array out{op == "arg_max" ? DType::int64 : x.dtype, x.shape, {}, axis == 0 ? Levels() : x.lod};
    out.shape[axis] = 1;
    if (!keep_dim) out.shape.erase(out.shape.begin() + axis);
    const Lines lines(x, axis);
    for (std::int64_t plane = 0; plane < lines.outer; ++plane) {
      for (std::int64_t column = 0; column < lines.inner; ++column) {
        out.values.push_back(stored_as(out.dtype, reduced(op, lines, plane, column)));
      }
    }
    expect_output({op, {{"x", x}}, {{"axis", named(axis, x, random)}, {"keep_dim", keep_dim}}}, out,
                  {.ulps = op == "reduce_mean" ? 2 : either_zero.ulps});
  }

  const std::string op = GetParam();
  Random random{1};
};

TEST_P(ReductionTest, MatchesPlainLoopsAlongEveryAxis) {
  for (const DType dtype : number_dtypes) {
    if (op == "reduce_mean" && !is_float(dtype)) continue;
    for_each_axis(random, dtype, [&](const Array& x, std::int64_t axis) { check(x, axis); });
  }
}

TEST_P(ReductionTest, MatchesPlainLoopsOnRowsOfEveryWidth) {
  for (const std::int64_t width : sweep_widths) {
    check(random.array(DType::float32, {width < 100 ? 21 : 5, width}, Values::small), 1);
  }
  check(random.array(DType::float32, {70'000, 3}, Values::small), 1);
  check(random.array(DType::float32, {2, 100'000}, Values::small), 1);
}

TEST_P(ReductionTest, MatchesPlainLoopsOnAShortLastAxis) {
  for (std::int64_t size = 1; size <= 9; ++size) {
    Array x = random.array(DType::float32, {23, size}, Values::small);
    std::fill_n(x.values.begin(), size, -inf);
    x.values[3 * size - 1] = nan;
    x.values[4 * size] = inf;
    check(x, 1);
  }
  check(random.array(DType::float32, {30'001, 5}, Values::small), 1);
}

TEST_P(ReductionTest, NanAndInfinityStayInTheirLine) {
  for_each_axis(random, DType::float32, [&](Array x, std::int64_t axis) {
    for (Number& value : x.values) {
      value = random.between(0, 2 * x.shape[axis]) > 1 ? value : random.one_of(std::array{nan, inf, -inf});
    }
    check(x, axis);
  });
  check({DType::float32, {2, 40}, std::vector<Number>(80, -inf)}, 1);
}

TEST_P(ReductionTest, RefusesAnAxisThatIsNotThere) {
  for (const int axis : {-3, 2}) {
    expect_refusal({op, {{"x", random.array(DType::float32, {2, 2})}}, {{"axis", axis}}},
                   StatusCode::invalid_argument, "axis is");
  }
}

INSTANTIATE_TEST_SUITE_P(Each, ReductionTest,
                         testing::Values("reduce_sum", "reduce_mean", "reduce_max", "reduce_min", "arg_max"));

void check_gather(const Array& x, std::int64_t axis, std::int64_t count, Random& random) {
  const Lines lines(x, axis);
  Array index = random.ids(random.one_of(id_dtypes), {lines.size > 0 ? count : 0}, lines.size);
  if (random.between(0, 1) == 0) index.lod = {{0, 0, index.rows()}};
  Array out{x.dtype, x.shape, {}, axis == 0 ? index.lod : x.lod};
  out.shape[axis] = index.rows();
  for (std::int64_t plane = 0; plane < lines.outer; ++plane) {
    for (const Number entry : index.values) lines.append_to(out, plane, static_cast<std::int64_t>(entry));
  }
  expect_output({"gather", {{"x", x}, {"index", index}}, {{"axis", named(axis, x, random)}}}, out);
}

TEST(ReduceSum, GivesTheBitsOfPoolingOnAShortLastAxis) {
  Random random(7);
  for (std::int64_t size = 1; size <= 9; ++size) {
    const Array column = random.ragged(DType::float32, Ints(50, size), 1);
    const Array lines{column.dtype, {50, size}, column.values};
    EXPECT_EQ(output_of({"reduce_sum", {{"x", lines}}, {{"axis", 1}}}).values,
              output_of({"sequence_pool", {{"x", column}}, {{"pool_type", "sum"}}}).values);
  }
}

TEST(Gather, MatchesPlainLoopsAlongEveryAxis) {
  Random random(2);
  for (const DType dtype : dtype_of_each_size) {
    for_each_axis(random, dtype, [&](const Array& x, std::int64_t axis) {
      check_gather(x, axis, random.between(0, 20), random);
    });
  }
  for (const std::int64_t width : sweep_widths) {
    check_gather(random.array(DType::float32, {2, 3, width}), 1, 4, random);
  }
  check_gather(random.array(DType::float32, {900, 30}), 1, 200, random);
}

TEST(Gather, RefusesAnEntryOutsideTheAxisByPosition) {
  const Array x{DType::float32, {2, 2}, {1, 2, 3, 4}};
  for (const std::int64_t stray : Ints{-1, 2, std::int64_t{1} << 32}) {
    for (const int axis : {0, 1}) {
      expect_refusal({"gather", {{"x", x}, {"index", column_of({1, 0, stray})}}, {{"axis", axis}}},
                     StatusCode::out_of_range, "at position 2,");
    }
  }
}

TEST(Concat, MatchesPlainLoopsAlongEveryAxis) {
  Random random(3);
  for (const DType dtype : dtype_of_each_size) {
    for_each_axis(random, dtype, [&](Array x, std::int64_t axis) {
      if (axis == 0) x.lod = {};
      Arrays xs{x};
      Array out{dtype, x.shape, {}, x.lod};
      for (std::int64_t more = random.between(0, 2); more > 0; --more) {
        Ints shape = x.shape;
        out.shape[axis] += shape[axis] = random.between(0, 9);
        xs.insert(xs.begin() + random.between(0, std::ssize(xs)), random.array(dtype, shape));
      }
      for (std::int64_t plane = 0; plane < Lines(x, axis).outer; ++plane) {
        for (const Array& part : xs) {
          for (std::int64_t entry = 0; entry < part.shape[axis]; ++entry) {
            Lines(part, axis).append_to(out, plane, entry);
          }
        }
      }
      expect_output({"concat", {{"xs", xs}}, {{"axis", named(axis, x, random)}}}, out);
    });
  }
}

TEST(Concat, JoinsBatchesOfAnyDepth) {
  Random random(4);
  for (const int depth : {1, 2, 3}) {
    const Array all = random.nested(DType::float32, depth, 6, {2});
    expect_output({"concat",
                   {{"xs", Arrays{entries_of(all, 0, {0, 1}), entries_of(all, 0, {}),
                                  entries_of(all, 0, {2, 3, 4, 5})}}}},
                  all);
  }
}

TEST(Concat, RefusesLodsThatDoNotMatch) {
  const Array x{DType::float32, {2, 1}, {1, 2}, {{0, 2}}};
  expect_refusal({"concat", {{"xs", Arrays{x, {x.dtype, x.shape, x.values}}}}}, StatusCode::invalid_lod,
                 "xs[1] has 0 LoD levels");
  expect_refusal({"concat", {{"xs", Arrays{x, {x.dtype, x.shape, x.values, {{0, 1, 2}}}}}}, {{"axis", 1}}},
                 StatusCode::invalid_lod, "different LoDs");
  expect_refusal({"concat", {{"xs", Arrays{}}}}, StatusCode::invalid_argument, "xs is empty");
}

}  // namespace
}  // namespace raglan::test
