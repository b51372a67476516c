// Seeded inputs for sweeps.
#pragma once

#include <cstdint>
#include <random>

#include "tests/support/array.h"

namespace raglan::test {

enum class Values {
  /// Whole numbers from -8 to 8, whose sums are exact in any order.
  small,
  /// Floats between -4 and 4 that use every mantissa bit, or integers up to 100.
  ordinary,
  /// The dtype's whole range, and often its ends, zeros, subnormals, infinities and NaN.
  extreme,
};

/// Row widths on both sides of each threshold where the schedule changes.
inline const Ints sweep_widths{0,   1,   2,   3,   4,   5,   6,   7,    8,    9,   12,  15,
                               16,  17,  31,  32,  33,  48,  64,  65,   100,  112, 113, 128,
                               129, 180, 192, 241, 257, 384, 448, 1024, 1025, 2100};

/// Shapes for elementwise operators. `large_shape` is large enough to be split among threads.
inline const std::vector<Ints> small_shapes{{1},     {0},      {7},        {16},
                                            {31},    {33},     {67},       {3, 0},
                                            {40, 3}, {5, 129}, {3, 4, 17}, {2, 1, 2, 1, 2, 1, 2, 1, 3}};
inline const Ints large_shape{301, 467};

/// Every small shape, and for `float32` the large one.
inline std::vector<Ints> shapes_for(DType dtype) {
  std::vector<Ints> shapes = small_shapes;
  if (dtype == DType::float32) shapes.push_back(large_shape);
  return shapes;
}

class Random {
 public:
  explicit Random(std::uint64_t seed) : generator_(seed) {}

  /// Returns a random integer from `low` to `high`, inclusive.
  std::int64_t between(std::int64_t low, std::int64_t high);
  auto one_of(const auto& choices) { return choices[between(0, std::ssize(choices) - 1)]; }

  Number value(DType dtype, Values values);
  Array array(DType dtype, const Ints& shape, Values values = Values::ordinary);
  /// Rows of `width` under a LoD of one level.
  Array ragged(DType dtype, const Ints& lengths, std::int64_t width, Values values = Values::ordinary);
  /// Returns rows of `row_shape` under a LoD of `depth` levels, whose outermost level has `entries` entries.
  /// If `depth` is 0, `entries` is the number of rows.
  Array nested(DType dtype, int depth, std::int64_t entries, Ints row_shape,
               Values values = Values::ordinary);
  /// Numbers from 0 to `count - 1`.
  Array ids(DType dtype, const Ints& shape, std::int64_t count);
  /// Returns a column of ids from 0 to `count - 1`, under a LoD of one level.
  Array ragged_ids(DType dtype, const Ints& lengths, std::int64_t count);
  /// Lengths from 0 to `longest`, of which most are short.
  Ints lengths(std::int64_t count, std::int64_t longest);
  /// A LoD with `entries` at its outermost level.
  Levels levels(int depth, std::int64_t entries, std::int64_t longest);
  /// Returns the sequence lengths of several batches for rows of `width`: an empty batch, only empty
  /// sequences, skewed lengths, and lengths near a block boundary.
  std::vector<Ints> batches(std::int64_t width);

 private:
  std::mt19937_64 generator_;
};

}  // namespace raglan::test
