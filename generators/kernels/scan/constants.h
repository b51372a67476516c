// Constants that the scan kernels and their host code share. They fix the order of sums, so they are not
// tunable.
#pragma once

#include <raglan/dtype.h>

#include <cstdint>

namespace raglan {

/// Running sums are kept in this dtype, so that a float is rounded only when it is stored.
constexpr DType accumulator_dtype(DType dtype) { return is_float(dtype) ? DType::float64 : dtype; }

/// The CPU scans rows of at least this many elements one whole row after another. It scans narrower rows in
/// bands of up to 8 columns.
inline constexpr int wide_scan_columns = 32;
/// The kernel for wide rows takes a multiple of this many columns.
inline constexpr int scan_granule = 16;

/// A sequence is cut into blocks of this many rows, counted from its start. On the CPU, the running sums of a
/// band of a block fill the 16 KiB that Halide allows on the stack.
constexpr int scan_block_rows(bool on_gpu) { return on_gpu ? 32 : 255; }
constexpr int moments_block_rows(bool on_gpu) { return on_gpu ? 32 : 1024; }

/// The CPU sums a block of rows of one element in this many lanes.
inline constexpr int column_lanes = 8;

/// What a step of a variance reads or writes: a tensor, or the moments of blocks.
enum class BufferKind : std::uint8_t { values, moments };
/// The moments of a block are its count, its mean, and its sum of squared deviations, each as `float64`.
inline constexpr int moment_fields = 3;

}  // namespace raglan
