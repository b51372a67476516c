// Constants that the GEMM kernels and their host code share. They fix the order of sums or what a kernel may
// read, so they are not tunable.
#pragma once

namespace raglan {

/// A GEMM splits K into blocks of up to this size. Each block is summed sequentially from 0, and the blocks
/// are then added in order. A block of a convolution holds up to `block_taps` whole taps, or a part of one
/// tap.
inline constexpr int gemm_k_block = 512;
inline constexpr int block_taps = 16;

/// A low-precision GEMM splits K into blocks of up to this size, each with its own scales. That bounds the
/// quantizer's buffer, and keeps the `int32` sums far from overflow.
inline constexpr int low_precision_k_block = 4096;
/// A row is padded with zeros to a multiple of this many elements. For `int8` it is the size of the Hadamard
/// matrix, and for `bfloat16` the width of an AMX tile.
inline constexpr int int8_k_multiple = 128;
inline constexpr int bfloat16_k_multiple = 32;
/// The quantizer's factors include this, so that no sum of its rotation can overflow.
inline constexpr float int8_headroom = 0x1p-16F;
/// An AMX tile may read this many rows beyond the last row of the input.
inline constexpr int low_precision_spare_rows = 15;

/// The words in the header of a converted row: its `float32` scale, and the `int32` total of its elements.
inline constexpr int header_scale = 0;
inline constexpr int header_total = 1;
inline constexpr int header_words = 2;

}  // namespace raglan
