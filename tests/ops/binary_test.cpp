#include <algorithm>
#include <cmath>
#include <functional>

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

__extension__ using Wide = __int128;

/// An operator, as plain arithmetic on one pair of elements.
struct Binary {
  std::string op;
  std::function<double(double, double)> of_floats;
  std::function<Wide(Wide, Wide)> of_integers;
  Tolerance tolerance{};

  [[nodiscard]] Number apply(DType dtype, Number x, Number y) const {
    if (is_float(dtype)) return stored_as(dtype, of_floats(static_cast<double>(x), static_cast<double>(y)));
    return stored_as(dtype,
                     static_cast<std::int64_t>(of_integers(static_cast<Wide>(x), static_cast<Wide>(y))));
  }
};

void PrintTo(const Binary& binary, std::ostream* stream) { *stream << binary.op; }

Wide floor_quotient(Wide x, Wide y) { return x / y - (x % y != 0 && (x < 0) != (y < 0) ? 1 : 0); }

double python_mod(double x, double y) {
  const double remainder = std::fmod(x, y);
  if (remainder == 0) return std::copysign(0, y);
  return (remainder < 0) != (y < 0) ? remainder + y : remainder;
}

double python_floordiv(double x, double y) {
  if (y == 0) return x / y;
  const double remainder = std::fmod(x, y);
  const Number whole =
      std::round((Number{x} - remainder) / y) - (remainder != 0 && (remainder < 0) != (y < 0) ? 1 : 0);
  return std::copysign(static_cast<double>(whole), x / y);
}

Wide wrapping_power(Wide base, Wide exponent) {
  if (exponent == 0) return 1;
  const auto half = static_cast<std::uint64_t>(wrapping_power(base, exponent / 2));
  const std::uint64_t power = half * half * (exponent % 2 == 1 ? static_cast<std::uint64_t>(base) : 1);
  return power;
}

std::vector<Binary> binary_operators() {
  const auto larger = [](double x, double y) { return std::isnan(x) || x > y ? x : y; };
  const auto smaller = [](double x, double y) { return std::isnan(x) || x < y ? x : y; };
  return {
      {"elementwise_add", std::plus(), std::plus()},
      {"elementwise_sub", std::minus(), std::minus()},
      {"elementwise_mul", std::multiplies(), std::multiplies()},
      {"elementwise_div", std::divides(), std::divides()},
      {"elementwise_max", larger, std::ranges::max, either_zero},
      {"elementwise_min", smaller, std::ranges::min, either_zero},
      {"elementwise_mod", python_mod, [](Wide x, Wide y) { return x - floor_quotient(x, y) * y; }},
      {"elementwise_floordiv", python_floordiv, floor_quotient, {.ulps = 2}},
      {"elementwise_pow", [](double x, double y) { return std::pow(x, y); }, wrapping_power, {.ulps = 1}}};
}

/// Pads `shape` to `rank` dimensions with 1s, so that its own dimensions start at `first_axis`.
Ints lined_up(Ints shape, std::int64_t first_axis, std::size_t rank) {
  shape.insert(shape.begin(), first_axis, 1);
  shape.resize(rank, 1);
  return shape;
}

/// For each element of the result, returns the index of the operand's element that is broadcast to it.
Ints stretched(const Ints& shape, const Ints& result) {
  Ints strides(shape.size());
  for (std::int64_t axis = std::ssize(shape) - 1, stride = 1; axis >= 0; stride *= shape[axis--]) {
    strides[axis] = shape[axis] == 1 ? 0 : stride;
  }
  return places(result, strides);
}

Array with_plain_loops(const Binary& binary, const Array& x, const Array& y, std::int64_t axis) {
  const std::size_t rank = std::max(x.shape.size(), y.shape.size());
  const Array* lower = x.shape.size() < y.shape.size() ? &x : &y;
  const auto shape_of = [&](const Array& operand) {
    const auto at_end = static_cast<std::int64_t>(rank - operand.shape.size());
    return lined_up(operand.shape, &operand == lower && axis >= 0 ? axis : at_end, rank);
  };
  Array out{x.dtype, Ints(rank)};
  std::ranges::transform(shape_of(x), shape_of(y), out.shape.begin(),
                         [](auto a, auto b) { return a == 1 ? b : a; });
  std::ranges::transform(
      stretched(shape_of(x), out.shape), stretched(shape_of(y), out.shape), std::back_inserter(out.values),
      [&](std::int64_t i, std::int64_t j) { return binary.apply(x.dtype, x.values[i], y.values[j]); });
  return out;
}

class BinaryTest : public testing::TestWithParam<Binary> {
 protected:
  void check(DType dtype, const Ints& x_shape, const Ints& y_shape, std::int64_t axis = -1) {
    const Binary& binary = GetParam();
    const Array x = random.array(dtype, x_shape, Values::extreme);
    Array y = random.array(dtype, y_shape, Values::extreme);
    if (!is_float(dtype)) {
      y = mapped(y, dtype, [&](Number value) {
        return binary.op == "elementwise_pow" ? std::max(value, -value - 1) : value == 0 ? 3 : value;
      });
    }
    const Array out = with_plain_loops(binary, x, y, axis);
    const Case call{binary.op, {{"x", x}, {"y", y}}, {{"axis", axis}}};
    expect_output(call, out, binary.tolerance);
    if (out.shape == x_shape) expect_works_in_place(call, "x");
    if (out.shape == y_shape) expect_works_in_place(call, "y");
  }

  Random random{1};
};

TEST_P(BinaryTest, EqualShapesMatchPlainLoops) {
  for (const DType dtype : number_dtypes) {
    check(dtype, {}, {});
    for (const Ints& shape : small_shapes) check(dtype, shape, shape);
  }
}

TEST_P(BinaryTest, BroadcastsMatchPlainLoops) {
  for (const std::int64_t width : sweep_widths) {
    for (const DType dtype : {DType::float32, random.one_of(number_dtypes)}) {
      const std::int64_t rows = width < 16 ? random.between(1, 60) : 3;
      check(dtype, {rows, width}, {width});
      check(dtype, {rows, width}, {rows}, 0);
      check(dtype, {rows, 1}, {1, width});
      check(dtype, {}, {rows, width});
    }
  }
}

TEST_P(BinaryTest, AnyRankAndAxisMatchPlainLoops) {
  for (int trial = 0; trial < 100; ++trial) {
    Ints full(random.between(1, max_rank));
    std::ranges::generate(full, [&] { return random.between(1, full.size() < 5 ? 7 : 2); });
    const std::int64_t axis = random.between(0, std::ssize(full) - 1);
    Ints part(full.begin() + axis, full.begin() + random.between(axis, std::ssize(full)));
    for (Ints* shape : {&full, &part}) {
      std::ranges::replace_if(*shape, [&](auto) { return random.between(0, 4) == 0; }, 1);
    }
    if (random.between(0, 3) == 0) std::swap(full, part);
    check(random.one_of(number_dtypes), full, part, axis);
  }
}

TEST_P(BinaryTest, LargeShapesMatchPlainLoops) {
  check(DType::float32, large_shape, large_shape);
  check(DType::float32, {23000, 3}, {3});
  check(DType::int64, {5, 64, 7, 17}, {64}, 1);
}

INSTANTIATE_TEST_SUITE_P(Each, BinaryTest, testing::ValuesIn(binary_operators()));

TEST(Binary, KeepsTheLodOfAnOperandWithAsManyRows) {
  const Array ragged{DType::int32, {2, 1}, {1, 2}, {{0, 0, 2}}};
  const Array other{DType::int32, {2, 1}, {10, 20}, {{0, 2}, {0, 0, 2}}};
  const Array dense{DType::int32, {2}, {10, 20}};
  expect_output({"elementwise_add", {{"x", ragged}, {"y", other}}},
                Array{DType::int32, {2, 1}, {11, 22}, ragged.lod});
  expect_output({"elementwise_add", {{"x", dense}, {"y", ragged}}},
                Array{DType::int32, {2, 2}, {11, 21, 12, 22}, ragged.lod});
  expect_output({"elementwise_add", {{"x", Array{DType::int32, {1}, {1}, {{0, 1}}}}, {"y", dense}}},
                Array{DType::int32, {2}, {11, 21}});
}

TEST(Binary, FloordivIsExactWhereTheQuotientRoundsUp) {
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Array x{dtype, {3}, {1, -1, 0}};
    const Array y{dtype, {}, {stored_as(dtype, 0.1L)}};
    expect_output({"elementwise_floordiv", {{"x", x}, {"y", y}}}, Array{dtype, {3}, {9, -10, 0}});
  }
}

TEST(Binary, RefusesTheFirstBadIntegerWhereverItLies) {
  for (const DType dtype : {DType::int32, DType::int64}) {
    for (const std::int64_t position : {0, 17, 8191, 8192, 99'999}) {
      Array y{dtype, {100'000}, std::vector<Number>(100'000, 2)};
      const Array x{dtype, {}, {5}};
      const std::string where = "at position " + std::to_string(position) + ",";
      y.values[position] = y.values.back() = 0;
      for (const char* op : {"elementwise_div", "elementwise_floordiv", "elementwise_mod"}) {
        expect_refusal({op, {{"x", x}, {"y", y}}}, StatusCode::invalid_argument, where);
      }
      y.values[position] = lowest(dtype);
      expect_refusal({"elementwise_pow", {{"x", x}, {"y", y}}}, StatusCode::invalid_argument, where);
    }
  }
}

TEST(Binary, RefusesOperandsThatDoNotFit) {
  Random random(2);
  const Array x = random.array(DType::float32, {2, 3});
  const auto add = [&](const Array& y, int axis) {
    return Case{"elementwise_add", {{"x", x}, {"y", y}}, {{"axis", axis}}};
  };
  expect_refusal(add(random.array(DType::float64, {3}), -1), StatusCode::invalid_dtype,
                 "y has dtype float64, expected float32");
  expect_refusal(add(random.array(DType::float32, {2}), -1), StatusCode::invalid_shape, "would be 3 and 2");
  expect_refusal(add(x, 1), StatusCode::invalid_shape, "axis is 1");
  expect_refusal(add(x, -2), StatusCode::invalid_argument, "axis is -2");
}

}  // namespace
}  // namespace raglan::test
