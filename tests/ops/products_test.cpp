// `fc` and `matmul`. Sums of small integers are exact, so most cases require an exact match.
#include "tests/support/batch.h"
#include "tests/support/plain_layers.h"

namespace raglan::test {
namespace {

Array plain_fc(const Array& x, const Array& w, const Array* bias, const std::string& act) {
  Array out{x.dtype, {x.rows(), w.width()}, std::vector<Number>(x.rows() * w.width()), x.lod};
  const Doubles left(x.values.begin(), x.values.end());
  const Doubles right(w.values.begin(), w.values.end());
  const std::int64_t depth = w.rows();
  const std::int64_t width = w.width();
  for (std::int64_t m = 0; m < x.rows(); ++m) {
    for (std::int64_t n = 0; n < width; ++n) {
      double sum = bias != nullptr ? static_cast<double>(bias->values[n]) : 0;
      for (std::int64_t k = 0; k < depth; ++k) sum += left[m * depth + k] * right[k * width + n];
      out.values[m * width + n] = stored_as(x.dtype, activated(act, sum));
    }
  }
  return out;
}

void check_fc(Random& random, std::int64_t rows, std::int64_t depth, std::int64_t width,
              DType dtype = DType::float32) {
  const Array x = random.ragged(dtype, {rows}, depth, Values::small);
  const Array w = random.array(dtype, {depth, width}, Values::small);
  const Array bias = random.array(dtype, {width}, Values::small);
  const bool has_bias = random.between(0, 2) > 0;
  const std::string& act = activation_names.at(random.between(0, 1));
  Case call{"fc", {{"x", x}, {"w", w}}, {{"act", act}}};
  if (has_bias) call.inputs["bias"] = bias;
  expect_output(call, plain_fc(x, w, has_bias ? &bias : nullptr, act), either_zero);
}

TEST(Fc, EveryHeightMeetsEveryWidthOfTile) {
  Random random(1);
  for (const std::int64_t rows : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 25, 67}) {
    for (const std::int64_t width : {0, 1, 15, 16, 17, 32, 48, 64, 100, 128, 272}) {
      check_fc(random, rows, random.between(1, 20), width);
    }
  }
}

TEST(Fc, LongSumsAndLargeResultsAreCutIntoBlocks) {
  Random random(2);
  for (const std::int64_t depth : {0, 511, 512, 513, 1024, 1600}) {
    for (const std::int64_t rows : {1, 20}) check_fc(random, rows, depth, 81);
  }
  check_fc(random, 700, 40, 200);
  check_fc(random, 2, 300, 2100);
  check_fc(random, 9000, 3, 2);
}

TEST(Fc, EachDtypeTakesEachActivation) {
  Random random(3);
  for (const DType dtype : float_dtypes) {
    check_fc(random, 13, 530, 70, dtype);
    for (const std::string& act : activation_names) {
      const Array x = random.array(dtype, {9, 30});
      const Array w = weights_for(random, {30, 85}, 30, dtype);
      const Array bias = random.array(dtype, {1, 85});
      expect_output(
          {"fc", {{"x", x}, {"w", w}, {"bias", bias}}, {{"act", act}}}, plain_fc(x, w, &bias, act),
          {.ulps = size_of(dtype) == 2 ? 1.0 : 16.0, .absolute = dtype == DType::float64 ? 1e-14 : 2e-6});
    }
  }
}

void check_gated(Random& random, DType dtype, const Ints& sizes, const std::string& act) {
  const auto [rows, depth, width] = std::tuple(sizes[0], sizes[1], sizes[2]);
  const Array x = random.array(dtype, {rows, depth});
  const Array w = weights_for(random, {depth, 2 * width}, std::max<std::int64_t>(depth, 1), dtype);
  const Array bias = random.array(dtype, {2 * width});
  Case call{"fc", {{"x", x}, {"w", w}}, {{"act", act}, {"gated", true}}};
  if (rows % 2 == 1) call.inputs["bias"] = bias;
  const Array sums =
      plain_fc(mapped(x, DType::float64, std::identity()), w, rows % 2 == 1 ? &bias : nullptr, "identity");
  Array out{dtype, {rows, width}};
  for (std::int64_t i = 0; i < rows * width; ++i) {
    const Number* const pair = &sums.values[i / width * 2 * width + i % width];
    out.values.push_back(stored_as(dtype, activated(act, static_cast<double>(pair[0])) * pair[width]));
  }
  expect_output(
      call, out,
      {.ulps = size_of(dtype) == 2 ? 1.0 : 32.0, .absolute = dtype == DType::float64 ? 1e-13 : 5e-5});
}

TEST(Fc, AGatedLayerMultipliesItsHalves) {
  Random random(7);
  for (const DType dtype : float_dtypes) {
    for (const std::string& act : activation_names) check_gated(random, dtype, {9, 30, 43}, act);
  }
  for (const Ints& sizes : {Ints{1, 600, 64}, {70, 20, 700}, {300, 9, 16}, {3, 0, 5}, {0, 4, 4}, {2, 3, 0}}) {
    check_gated(random, DType::float32, sizes, "silu");
  }
}

TEST(Fc, FlattensTheDimensionsThatAreNotKept) {
  Random random(4);
  const Array x = random.array(DType::float32, {2, 3, 4, 5}, Values::small);
  for (const auto& [kept, shape] : std::map<int, Ints>{{1, {2, 7}}, {2, {2, 3, 7}}, {3, {2, 3, 4, 7}}}) {
    const std::int64_t rows = product(shape) / 7;
    const Array w = random.array(DType::float32, {120 / rows, 7}, Values::small);
    Array out = plain_fc({x.dtype, {rows, w.rows()}, x.values}, w, nullptr, "identity");
    out.shape = shape;
    expect_output({"fc", {{"x", x}, {"w", w}}, {{"num_flatten_dims", kept}}}, out, either_zero);
  }
  expect_refusal({"fc", {{"x", x}, {"w", random.array(x.dtype, {1, 1})}}, {{"num_flatten_dims", 4}}},
                 StatusCode::invalid_argument, "num_flatten_dims is 4");
}

TEST(Fc, ARowGivesTheSameBitsInAnyBatch) {
  Random random(5);
  for (const std::int64_t depth : {40, 700}) {
    for (const std::string& act : activation_names) {
      expect_independent_sequences(
          {"fc",
           {{"x", random.ragged(DType::float32, {1, 2, 3, 4, 5, 6, 7, 9, 12, 70}, depth)},
            {"w", weights_for(random, {depth, 150}, depth)},
            {"bias", random.array(DType::float32, {150})}},
           {{"act", act}}});
    }
  }
}

TEST(Fc, NanAndInfinityStayInTheirRowOrColumn) {
  Random random(6);
  Array x = random.array(DType::float32, {8, 9}, Values::small);
  Array w = random.array(DType::float32, {9, 21}, Values::small);
  x.values[10] = nan;
  x.values[70] = -inf;
  w.values[41] = inf;
  for (const std::string& act : activation_names) {
    expect_output({"fc", {{"x", x}, {"w", w}}, {{"act", act}}}, plain_fc(x, w, nullptr, act),
                  {.ulps = 16, .absolute = 1e-30});
  }
}

/// Returns the offset of the operand's matrix that is broadcast to matrix `index` of the result. `leading`
/// holds the result's batch dimensions.
std::int64_t matrix_start(const Ints& shape, const Ints& leading, std::int64_t index) {
  std::int64_t start = 0;
  std::int64_t stride = shape.back() * shape[shape.size() - 2];
  for (std::size_t back = 0; back + 2 < shape.size(); ++back) {
    const std::int64_t size = shape[shape.size() - 3 - back];
    const std::int64_t extent = leading[leading.size() - 1 - back];
    start += size == 1 ? 0 : index % extent * stride;
    index /= extent;
    stride *= size;
  }
  return start;
}

struct Batches {
  Ints x, y, out;
};

void check_matmul(Random& random, const Batches& leading, const std::array<std::int64_t, 3>& sizes,
                  DType dtype) {
  const auto [rows, depth, width] = sizes;
  const auto ending = [](Ints shape, std::int64_t down, std::int64_t across, bool is_transposed = false) {
    shape.insert(shape.end(), {is_transposed ? across : down, is_transposed ? down : across});
    return shape;
  };
  for (int turns = 0; turns < 4; ++turns) {
    const bool turn_x = turns % 2 == 1;
    const bool turn_y = turns >= 2;
    const Array x = random.array(dtype, ending(leading.x, rows, depth, turn_x), Values::small);
    const Array y = random.array(dtype, ending(leading.y, depth, width, turn_y), Values::small);
    Array out{dtype, ending(leading.out, rows, width)};
    for (std::int64_t element = 0; element < product(out.shape); ++element) {
      const std::int64_t m = element / width % rows;
      const std::int64_t n = element % width;
      const Number* left = x.values.data() + matrix_start(x.shape, leading.out, element / width / rows);
      const Number* right = y.values.data() + matrix_start(y.shape, leading.out, element / width / rows);
      Number sum = 0;
      for (std::int64_t k = 0; k < depth; ++k) {
        sum += left[turn_x ? k * rows + m : m * depth + k] * right[turn_y ? n * depth + k : k * width + n];
      }
      out.values.push_back(stored_as(dtype, sum));
    }
    expect_output({"matmul", {{"x", x}, {"y", y}}, {{"transpose_x", turn_x}, {"transpose_y", turn_y}}}, out,
                  either_zero);
  }
}

TEST(Matmul, MatricesMatchPlainLoops) {
  Random random(7);
  for (const DType dtype : float_dtypes) check_matmul(random, {}, {15, 33, 70}, dtype);
  for (const auto& sizes : std::vector<std::array<std::int64_t, 3>>{
           {1, 1, 1}, {0, 3, 2}, {2, 0, 3}, {1, 600, 64}, {70, 520, 130}}) {
    check_matmul(random, {}, sizes, DType::float32);
  }
}

TEST(Matmul, BatchesBroadcast) {
  Random random(8);
  for (const Batches& leading : std::vector<Batches>{{{3}, {3}, {3}},
                                                     {{2, 3}, {}, {2, 3}},
                                                     {{}, {2, 3}, {2, 3}},
                                                     {{2, 1}, {3}, {2, 3}},
                                                     {{2, 1, 3}, {4, 1}, {2, 4, 3}},
                                                     {{0}, {1}, {0}},
                                                     {{5, 12}, {5, 12}, {5, 12}}}) {
    check_matmul(random, leading, {7, 32, 19}, DType::float32);
  }
}

TEST(Matmul, RefusesShapesThatDoNotMeet) {
  Random random(9);
  const auto call = [&](const Ints& x, const Ints& y) {
    return Case{"matmul", {{"x", random.array(DType::float32, x)}, {"y", random.array(DType::float32, y)}}};
  };
  expect_refusal(call({2, 3}, {4, 2}), StatusCode::invalid_shape, "inner sizes 3 and 4");
  expect_refusal(call({2, 1, 1}, {3, 1, 1}), StatusCode::invalid_shape, "do not broadcast");
}

}  // namespace
}  // namespace raglan::test
