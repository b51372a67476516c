#pragma once

#include <raglan/rank_table.h>

#include <span>

#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/range_check.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// The index that means "no row", and the bit pattern that fills the output row for that index.
struct Absent {
  std::int32_t index = -1;
  std::uint64_t filler = 0;
};

/// Copies row `indices[r]` of `from` to row `r` of `to`. Each index is a valid row or `absent.index`.
/// `indices` is a column of `int32` or `int64`.
void gather_rows(const Context& context, Rows from, Rows indices, Rows to, Absent absent = {},
                 const ErrorFlag& error_flag = {});

/// Copies row `r` of `from` to row `indices[r]` of `to`. The indices are on the context's device, and are all
/// distinct.
void scatter_rows(const Context& context, Rows from, std::span<const std::int32_t> indices, Rows to);

enum class End { first, last };

/// Writes the index of the first or last row of each sequence, or -1 for an empty sequence.
void find_end_rows(const LodLevel& sequences, End end, std::span<std::int32_t> rows);

/// Copies the first or last row of sequence `s` of `x` to row `s` of `out`. An empty sequence gives a row of
/// `filler`.
void gather_sequence_ends(const Context& context, const Tensor& x, End end, std::uint64_t filler,
                          const Tensor& out);

}  // namespace raglan

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

[[gnu::weak]] void gather_sequence_ends(const Context& context, const Tensor& x, End end,
                                        std::uint64_t filler, const Tensor& out);
/// Gathers the sequences of `x`, or its rows if it has no LoD, in the order of `table`.
[[gnu::weak]] void reorder(const Context& context, const Tensor& x, const RankTable& table,
                           const Tensor& out);

}  // namespace raglan::gpu
