// The instruction sets that kernels can be built for, and which of them this CPU has.
#pragma once

#include <cstdint>

namespace raglan::cpu {

/// A set of the bits below.
using Features = std::uint32_t;

// Kernels for the build machine (`host`) and for plain AArch64 need no check at run time.
inline constexpr Features host = 0;
inline constexpr Features neon = 0;

inline constexpr Features sse41 = 1U << 0U;
inline constexpr Features avx2 = 1U << 1U;        ///< With FMA, F16C and BMI2.
inline constexpr Features avxvnni = 1U << 2U;     ///< Implies `avx2`.
inline constexpr Features avx512 = 1U << 3U;      ///< F, CD, VL, BW and DQ.
inline constexpr Features avx512vnni = 1U << 4U;  ///< Implies `avx512`.
inline constexpr Features avx512bf16 = 1U << 5U;  ///< Implies `avx512`.
inline constexpr Features amx = 1U << 6U;         ///< AMX-INT8 and AMX-BF16. Implies `avx512bf16`.
inline constexpr Features dotprod = 1U << 7U;     ///< AArch64's `sdot`.

/// What this CPU has, limited to the instruction set that the environment variable `RAGLAN_MAX_ISA` names.
Features usable_features();

/// Asks Linux, the first time, to let this process use AMX. That makes every signal's stack frame larger, so
/// it waits until a kernel needs it. Linux refuses if a thread has a signal stack that is too small.
bool is_amx_permitted();

inline bool can_run(Features needs) {
  return needs == 0 || ((needs & ~usable_features()) == 0 && (needs != amx || is_amx_permitted()));
}

#ifdef __x86_64__
[[gnu::target("avx2"), gnu::flatten]] void with_avx2(const auto& body) { body(); }
#endif

/// Calls `body`. Host code is compiled for the oldest CPU, so on x86 this compiles `body`, and all that it
/// inlines, a second time for AVX2.
void with_avx2_if_available(const auto& body) {
#ifdef __x86_64__
  if (can_run(avx2)) return with_avx2(body);
#endif
  body();
}

}  // namespace raglan::cpu
