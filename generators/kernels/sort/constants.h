// Constants that the sort kernels and their host code share. They fix what a kernel may read, so they are not
// tunable.
#pragma once

#include <raglan/dtype.h>

namespace raglan {

/// Values are sorted through signed integer keys, which compare as the values do.
constexpr DType key_dtype(DType dtype) { return size_of(dtype) == 8 ? DType::int64 : DType::int32; }

/// The CPU sorts a sequence of up to `max_ranked_rows` by comparing all its pairs. It reads and writes whole
/// windows of `rank_window` rows, and so goes past the sequence's end.
inline constexpr int max_ranked_rows = 512;
inline constexpr int rank_window = 16;

/// To select the first few of many keys, the CPU finds the least of each group of this many.
inline constexpr int keys_per_group = 16;

/// A GPU sorts runs of 2 to this power by comparing all their pairs, and then merges the runs.
inline constexpr int first_run_bits = 6;

}  // namespace raglan
