// Constants that the crf kernels and their host code share. They fix the order of sums or what a kernel may
// read, so they are not tunable.
#pragma once

namespace raglan::crf {

// The rows of `transition`.
inline constexpr int start_row = 0;
inline constexpr int end_row = 1;
inline constexpr int first_step_row = 2;

/// The scores of a row's tags are padded to a multiple of this. The padding is never read back.
inline constexpr int granule = 8;

/// The gradient of `transition` is summed over blocks of rows, and then over the blocks. There are at most
/// this many blocks, of at least this many rows.
inline constexpr int max_blocks = 64;
inline constexpr int min_block_rows = 128;

}  // namespace raglan::crf
