// Comparisons, logical operators and `where`.
#include <functional>

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

using Relation = std::function<bool(Number, Number)>;

/// In each form, at most one of three operands repeats along the rows, which a kernel has a loop for.
std::vector<std::array<Ints, 3>> broadcast_shapes() {
  std::vector<std::array<Ints, 3>> all;
  for (const Ints& full : {Ints{3, 0}, {5, 7}, {2, 64}, {3, 67}}) {
    const Ints column{full[0], 1};
    all.insert(all.end(),
               {{full, full, full}, {column, full, full}, {full, column, full}, {full, full, column}});
  }
  all.push_back({Ints{3, 1}, {3, 1}, {3, 40}});
  return all;
}

/// The result of `function(at)`, where `at(array)` is the element of `array` that is broadcast to a place.
Array broadcast(DType dtype, const std::vector<Array>& operands, const auto& function) {
  Array out{dtype, {operands[0].rows(), 1}};
  for (const Array& operand : operands) out.shape[1] = operand.width() == 1 ? out.shape[1] : operand.width();
  for (std::int64_t row = 0; row < out.rows(); ++row) {
    for (std::int64_t column = 0; column < out.width(); ++column) {
      out.values.push_back(
          function([&](const Array& array) { return array.at(row, column % array.width()); }));
    }
  }
  return out;
}

void check_comparison(const std::string& op, const Relation& holds, DType dtype, Random& random) {
  for (const auto& [left, right, unused] : broadcast_shapes()) {
    const Array x = random.array(dtype, left, Values::extreme);
    Array y = random.array(dtype, right, Values::extreme);
    for (std::size_t i = 0; left == right && i < y.values.size(); i += 3) y.values[i] = x.values[i];
    expect_output({op, {{"x", x}, {"y", y}}},
                  broadcast(DType::boolean, {x, y}, [&](const auto& at) { return holds(at(x), at(y)); }));
  }
}

TEST(Comparisons, MatchPlainLoops) {
  const std::map<std::string, Relation> relations{
      {"equal", std::equal_to()},       {"not_equal", std::not_equal_to()},
      {"less_than", std::less()},       {"less_equal", std::less_equal()},
      {"greater_than", std::greater()}, {"greater_equal", std::greater_equal()}};
  Random random(1);
  for (const auto& [op, holds] : relations) {
    for (const DType dtype : all_dtypes) check_comparison(op, holds, dtype, random);
  }
}

TEST(Comparisons, TellNeighbouringLargeIntegersApart) {
  for (const DType dtype : {DType::int64, DType::uint64}) {
    const Array x{dtype, {2}, {highest(dtype) - 1, highest(dtype)}};
    const Array y{dtype, {}, {highest(dtype)}};
    expect_output({"less_than", {{"x", x}, {"y", y}}}, Array{DType::boolean, {2}, {1, 0}});
  }
}

TEST(Logical, MatchesPlainLoops) {
  Random random(2);
  check_comparison("logical_and", std::logical_and(), DType::boolean, random);
  check_comparison("logical_or", std::logical_or(), DType::boolean, random);
  for (const Ints& shape : small_shapes) {
    const Array x = random.array(DType::boolean, shape);
    expect_output({"logical_not", {{"x", x}}}, mapped(x, DType::boolean, std::logical_not()));
  }
}

TEST(Where, MatchesPlainLoops) {
  Random random(3);
  for (const DType dtype : dtype_of_each_size) {
    for (const std::array<Ints, 3>& shapes : broadcast_shapes()) {
      const Array condition = random.array(DType::boolean, shapes[0]);
      const Array x = random.array(dtype, shapes[1], Values::extreme);
      const Array y = random.array(dtype, shapes[2], Values::extreme);
      expect_output({"where", {{"condition", condition}, {"x", x}, {"y", y}}},
                    broadcast(dtype, {condition, x, y},
                              [&](const auto& at) { return at(condition) != 0 ? at(x) : at(y); }));
    }
  }
}

TEST(Where, AlignsRaggedOperandsByRows) {
  const Array condition{DType::boolean, {2}, {1, 0}, {{0, 1, 2}}};
  Array x{DType::float32, {2, 2}, {1, 2, 3, 4}, condition.lod};
  const Array y{DType::float32, {2}, {8, 9}};
  expect_output({"where", {{"condition", condition}, {"x", x}, {"y", y}}},
                Array{x.dtype, x.shape, {1, 2, 8, 9}, x.lod});
  x.lod = {{0, 0, 2}};
  expect_refusal({"where", {{"condition", condition}, {"x", x}, {"y", y}}}, StatusCode::invalid_lod,
                 "sequence 0");
}

}  // namespace
}  // namespace raglan::test
