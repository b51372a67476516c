#pragma once

#include <raglan/rank_table.h>

#include <span>

#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/range_check.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// The index that stands for no row, and what each element of such a row gets.
struct Absent {
  std::int32_t index = -1;
  std::uint64_t filler = 0;
};

/// Row `r` of `to` becomes row `indices[r]` of `from`. Each index is a row of `from`, or is `absent`.
/// `indices` has rows of one `int32` or `int64`.
void gather_rows(const Context& context, Rows from, Rows indices, Rows to, Absent absent = {},
                 const ErrorFlag& error_flag = {});

/// Row `r` of `from` becomes row `indices[r]` of `to`. The indices are on the context's device, and differ.
void scatter_rows(const Context& context, Rows from, std::span<const std::int32_t> indices, Rows to);

enum class End { first, last };

/// The row at one end of each sequence, or -1 for an empty one.
void find_end_rows(const LodLevel& sequences, End end, std::span<std::int32_t> rows);

/// Row `s` of `out` becomes the row at one end of sequence `s` of `x`, or `filler` if that is empty.
void gather_sequence_ends(const Context& context, const Tensor& x, End end, std::uint64_t filler,
                          const Tensor& out);

}  // namespace raglan

namespace raglan::gpu {

[[gnu::weak]] void gather_sequence_ends(const Context& context, const Tensor& x, End end,
                                        std::uint64_t filler, const Tensor& out);
/// Gathers the sequences of `x`, or its rows if it has no LoD, in the order of `table`.
[[gnu::weak]] void reorder(const Context& context, const Tensor& x, const RankTable& table,
                           const Tensor& out);

}  // namespace raglan::gpu
