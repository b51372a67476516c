// Enums that select a variant of the GEMM kernels.
#pragma once

#include <cstdint>

namespace raglan {

/// What a GEMM does with its sums. `any` applies any activation, and multiplies the result by the other half
/// of a gated product. `plain` writes only whole panels, and applies no activation but `relu`.
enum class Epilogue : std::uint8_t { plain, any };

/// The two sides of a low-precision GEMM, which are converted from `float32` in different ways.
enum class Operand : std::uint8_t { input, weights };

/// A thread block's tile on a GPU, in rows x columns: `small` is 16 x 32, `unaligned` and `medium` are 64 x
/// 64, and `large` is 128 x 128. `medium` and `large` need rows that are aligned to 16 bytes.
enum class GemmTile : std::uint8_t { small, unaligned, medium, large };

}  // namespace raglan
