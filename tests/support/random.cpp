#include "tests/support/random.h"

#include <algorithm>
#include <cmath>

namespace raglan::test {

std::int64_t Random::between(std::int64_t low, std::int64_t high) {
  return low + static_cast<std::int64_t>(generator_() % (high - low + 1));
}

Number Random::value(DType dtype, Values values) {
  if (dtype == DType::boolean) return between(0, 1);
  if (values == Values::small) return stored_as(dtype, between(-8, 8));
  const Number bits = static_cast<std::int64_t>(generator_());
  if (values == Values::ordinary) {
    return stored_as(dtype, is_float(dtype) ? bits * 0x1p-61L : between(-100, 100));
  }

  const std::int64_t kind = between(0, 7);
  if (kind < 4) return value(dtype, kind == 0 ? Values::small : Values::ordinary);
  if (!is_float(dtype)) {
    return stored_as(dtype,
                     kind == 4 ? one_of(std::array<Number, 4>{lowest(dtype), highest(dtype), 0, -1}) : bits);
  }
  const Number tiniest = ulp_at(dtype, 0);
  if (kind == 4) {
    return std::copysign(one_of(std::array<Number, 5>{0, tiniest, highest(dtype), inf, nan}), bits);
  }
  const auto exponent = static_cast<int>(between(std::ilogb(tiniest), std::ilogb(highest(dtype))));
  return stored_as(dtype, std::ldexp(bits, exponent - 62));
}

Array Random::array(DType dtype, const Ints& shape, Values values) {
  Array array{dtype, shape, std::vector<Number>(product(shape))};
  std::ranges::generate(array.values, [&] { return value(dtype, values); });
  return array;
}

Array Random::ragged(DType dtype, const Ints& lengths, std::int64_t width, Values values) {
  const Ints offsets = offsets_of(lengths);
  Array rows = array(dtype, {offsets.back(), width}, values);
  rows.lod = {offsets};
  return rows;
}

Array Random::nested(DType dtype, int depth, std::int64_t entries, Ints row_shape, Values values) {
  const Levels lod = levels(depth, entries, 6);
  row_shape.insert(row_shape.begin(), depth == 0 ? entries : lod.back().back());
  Array rows = array(dtype, row_shape, values);
  rows.lod = lod;
  return rows;
}

Array Random::ids(DType dtype, const Ints& shape, std::int64_t count) {
  return mapped(array(dtype, shape), dtype, [&](Number) { return between(0, count - 1); });
}

Array Random::ragged_ids(DType dtype, const Ints& lengths, std::int64_t count) {
  const Ints offsets = offsets_of(lengths);
  Array column = ids(dtype, {offsets.back(), 1}, count);
  column.lod = {offsets};
  return column;
}

Ints Random::lengths(std::int64_t count, std::int64_t longest) {
  Ints all(count);
  std::ranges::generate(
      all, [&] { return between(0, between(0, 3) == 0 ? longest : std::min<std::int64_t>(longest, 3)); });
  return all;
}

Levels Random::levels(int depth, std::int64_t entries, std::int64_t longest) {
  Levels all;
  for (int level = 0; level < depth; ++level) {
    all.push_back(offsets_of(lengths(all.empty() ? entries : all.back().back(), longest)));
  }
  return all;
}

std::vector<Ints> Random::batches(std::int64_t width) {
  std::vector<Ints> all{{}, {0, 0}, {1}, lengths(width <= 128 ? 70 : 9, 20)};
  all.push_back(width <= 17     ? Ints{255, 0, 256, 257, 8, 9, 513, 1}
                : width <= 1025 ? Ints{1, 258}
                                : Ints{2, 3});
  return all;
}

}  // namespace raglan::test
