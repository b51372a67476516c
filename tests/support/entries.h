// Plain loops that pick entries of a LoD level. Below the last level, an entry is a row.
#pragma once

#include "tests/support/array.h"

namespace raglan::test {

/// Appends an entry of `level` in `from`, with everything nested under it, to level `depth` of `to`.
inline void append_entry(Array& to, std::size_t depth, const Array& from, std::size_t level,
                         std::int64_t entry) {
  if (level == from.lod.size()) {
    to.append_row(from, entry);
    return;
  }
  const Ints& offsets = from.lod[level];
  to.lod[depth].push_back(to.lod[depth].back() + offsets[entry + 1] - offsets[entry]);
  for (std::int64_t child = offsets[entry]; child < offsets[entry + 1]; ++child) {
    append_entry(to, depth + 1, from, level + 1, child);
  }
}

inline Array entries_of(const Array& x, std::size_t level, const Ints& entries) {
  Array out = x.without_rows();
  out.lod.assign(x.lod.size() - level, {0});
  for (const std::int64_t entry : entries) append_entry(out, 0, x, level, entry);
  return out;
}

inline std::int64_t count_entries(const Array& x, std::size_t level) {
  return level == x.lod.size() ? x.rows() : std::ssize(x.lod[level]) - 1;
}

inline Ints lengths_of(const Ints& offsets) {
  Ints lengths;
  for (std::size_t i = 1; i < offsets.size(); ++i) lengths.push_back(offsets[i] - offsets[i - 1]);
  return lengths;
}

/// Returns `x` with each sequence replaced. `write(out, s, begin, end)` appends the new rows of sequence `s`.
Array rewritten(const Array& x, const auto& write) {
  Array out = x.without_rows();
  out.lod = x.lod;
  const Ints& offsets = x.lod.back();
  for (std::int64_t s = 0; s + 1 < std::ssize(offsets); ++s) {
    write(out, s, offsets[s], offsets[s + 1]);
    out.lod.back()[s + 1] = out.rows();
  }
  return out;
}

/// Returns an array shaped to hold one row for each sequence of `x`, with no values yet.
inline Array pooled_from(const Array& x) {
  Array out = x.without_rows();
  out.lod.assign(x.lod.begin(), x.lod.end() - 1);
  out.shape[0] = std::ssize(x.lod.back()) - 1;
  return out;
}

inline Array column_of(const Ints& values, DType dtype = DType::int64) {
  return {dtype, {std::ssize(values)}, {values.begin(), values.end()}};
}

}  // namespace raglan::test
