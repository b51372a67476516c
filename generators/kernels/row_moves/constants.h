// Constants that the row_moves kernels and their host code share. They fix the order of sums or what a kernel
// may read, so they are not tunable.
#pragma once

#include <cstdint>

namespace raglan {

enum class StepMove : std::uint8_t { out_of_batch, into_batch };

/// What the groups of rows are that `locate_rows` is given.
enum class RowMap : std::uint8_t { by_runs, by_steps, owners };

/// What each row of a sequence becomes: the row as far from the other end, the row that has the sequence's
/// number, its own position, or the elements from that row on.
enum class SequenceMap : std::uint8_t { reversed, repeated, numbered, windows };

/// A column is spread in windows of this many rows.
inline constexpr int sequence_map_window = 16;

}  // namespace raglan
