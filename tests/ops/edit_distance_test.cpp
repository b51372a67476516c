#include <algorithm>
#include <numeric>
#include <utility>

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

Number distance(std::span<const Number> x, std::span<const Number> y) {
  Ints row(y.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const Number id : x) {
    std::int64_t diagonal = row[0]++;
    for (std::size_t j = 0; j < y.size(); ++j) {
      diagonal =
          std::exchange(row[j + 1], std::min({row[j] + 1, row[j + 1] + 1, diagonal + (id == y[j] ? 0 : 1)}));
    }
  }
  return row.back();
}

std::span<const Number> sequence_in(const Array& ids, std::int64_t s) {
  return std::span(ids.values).subspan(ids.lod[0][s], ids.lod[0][s + 1] - ids.lod[0][s]);
}

TEST(EditDistance, MatchesPlainLoops) {
  const Ints edges{0, 1, 5, 31, 32, 33, 64, 65, 130};
  Ints x_lengths;
  Ints y_lengths;
  for (const std::int64_t length : edges) {
    x_lengths.insert(x_lengths.end(), edges.size(), length);
    y_lengths.insert(y_lengths.end(), edges.begin(), edges.end());
  }
  Random random(1);
  for (const DType dtype : id_dtypes) {
    for (const std::int64_t vocabulary : {1, 2, 30}) {
      const Array x = random.ragged_ids(dtype, x_lengths, vocabulary);
      const Array y = random.ragged_ids(dtype, y_lengths, vocabulary);
      const bool normalized = vocabulary == 2;
      Array out{DType::float32, {std::ssize(x_lengths), 1}};
      for (std::int64_t s = 0; s < out.rows(); ++s) {
        const std::int64_t divisor = normalized ? std::max<std::int64_t>(y_lengths[s], 1) : 1;
        out.values.push_back(stored_as(out.dtype, distance(sequence_in(x, s), sequence_in(y, s)) / divisor));
      }
      expect_output({"edit_distance", {{"x", x}, {"y", y}}, {{"normalized", normalized}}}, out);
    }
  }
}

TEST(EditDistance, ComparesAllTheBitsOfAnId) {
  const Array x{DType::uint64, {2}, {highest(DType::uint64), 0x1p32L}, {{0, 2}}};
  const Array y{DType::uint64, {2}, {highest(DType::uint64) - 1, 0}, {{0, 2}}};
  expect_output({"edit_distance", {{"x", x}, {"y", y}}}, Array{DType::float32, {1, 1}, {1}});
}

}  // namespace
}  // namespace raglan::test
