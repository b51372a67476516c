#pragma once

#include <span>

#include "runtime/launch/parallel.h"
#include "runtime/launch/rows.h"

namespace raglan {

/// The index that stands for no row, and what each element of such a row gets.
struct Absent {
  std::int32_t index = -1;
  std::uint64_t filler = 0;
};

/// Row `r` of `to` becomes row `indices[r]` of `from`. Each index is a row of `from`, or is `absent`.
template <class Index>
void gather_rows(Threads threads, Rows from, std::span<const Index> indices, Rows to, Absent absent = {});

enum class End { first, last };

/// Row `s` of `out` becomes the row at one end of sequence `s` of `x`, or `filler` if that is empty.
void gather_sequence_ends(const Context& context, const Tensor& x, End end, std::uint64_t filler,
                          const Tensor& out);

}  // namespace raglan
