// The layout of packed matrices, which the GEMM, attention and rnn kernels share with their host code, and
// the sizes that follow from it.
#pragma once

namespace raglan {

/// A GEMM's weights are packed in panels of this many columns, and four panels form a strip.
inline constexpr int panel_lanes = 16;
inline constexpr int strip_columns = 4 * panel_lanes;

/// A gated GEMM takes this many columns at a time, so that the second half's result is still in the cache
/// when the first half's epilogue multiplies by it.
inline constexpr int gated_columns = 8 * strip_columns;

}  // namespace raglan
