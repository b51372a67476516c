#include "runtime/dispatch/cpu_features.h"

#include <array>
#include <cstdlib>
#include <string_view>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace raglan::cpu {
namespace {

#ifdef __x86_64__
/// One leaf of CPUID. A leaf that the CPU lacks is all zeros.
struct Leaf {
  Leaf(unsigned leaf, unsigned subleaf) { __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx); }

  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

bool has(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

/// The registers that the operating system saves when it switches threads.
unsigned saved_state() {
  std::array<unsigned, 2> halves{};
  asm volatile("xgetbv" : "=a"(halves[0]), "=d"(halves[1]) : "c"(0));
  return halves[0];
}

// This reads CPUID directly, because `__builtin_cpu_supports` would link in start-up code.
Features detected() {
  constexpr unsigned ymm_state = 0x06;
  constexpr unsigned zmm_state = 0xe6;
  constexpr unsigned skylake = bit_AVX512F | bit_AVX512CD | bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ;
  constexpr unsigned ice_lake =
      bit_AVX512VBMI | bit_AVX512VBMI2 | bit_GFNI | bit_AVX512VNNI | bit_AVX512BITALG | bit_AVX512VPOPCNTDQ;
  const Leaf basic(1, 0);
  const Leaf extended(7, 0);
  const Leaf newest(7, 1);
  if (!has(basic.ecx, bit_SSE4_1)) return 0;
  if (!has(basic.ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C) || !has(saved_state(), ymm_state) ||
      !has(extended.ebx, bit_AVX2 | bit_BMI | bit_BMI2)) {
    return sse41;
  }
  const Features found = sse41 | avx2 | (has(newest.eax, bit_AVXVNNI) ? avxvnni : 0);
  if (!has(saved_state(), zmm_state) || !has(extended.ebx, skylake)) return found;
  const bool is_zen4 =
      has(extended.ebx, bit_AVX512IFMA) && has(extended.ecx, ice_lake) && has(newest.eax, bit_AVX512BF16);
  return found | avx512 | (is_zen4 ? avx512_zen4 : 0);
}
#else
Features detected() { return 0; }
#endif

Features allowed() {
  const char* setting = std::getenv("RAGLAN_MAX_ISA");
  const std::string_view name = setting != nullptr ? setting : "";
  if (name == "sse41") return sse41;
  if (name == "avx2") return sse41 | avx2;
  return name == "avx512" ? sse41 | avx2 | avx512 : ~Features{0};
}

}  // namespace

Features usable_features() {
  static const Features usable = detected() & allowed();
  return usable;
}

}  // namespace raglan::cpu
