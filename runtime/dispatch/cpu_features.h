// The instruction sets that kernels can be built for, and which of them this CPU has.
#pragma once

#include <cstdint>

namespace raglan::cpu {

/// A set of the bits below.
using Features = std::uint32_t;

// Kernels for the build machine (`host`) and for AArch64 need no check at run time.
inline constexpr Features host = 0;
inline constexpr Features neon = 0;

// The x86 levels. Each level implies the ones before it.
inline constexpr Features sse41 = 1U << 0U;
inline constexpr Features avx2 = 1U << 1U;    ///< With FMA, F16C and BMI2.
inline constexpr Features avx512 = 1U << 2U;  ///< F, CD, VL, BW and DQ.

// Extensions that a kernel may add to a level, as in `avx2+avxvnni`. They have the names of Halide's target
// features.
inline constexpr Features avxvnni = 1U << 3U;
inline constexpr Features avx512_zen4 = 1U << 4U;  ///< All of Ice Lake's AVX-512, and BF16.

/// What this CPU has, limited to the level that the environment variable `RAGLAN_MAX_ISA` names.
Features usable_features();

}  // namespace raglan::cpu
