#include "runtime/dispatch/cpu_features.h"

#include <array>
#include <cstdlib>
#include <string_view>

#ifdef __x86_64__
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>
#else
#include <sys/auxv.h>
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
  constexpr unsigned tile_state = 0x60000;
  constexpr unsigned amx_bf16_tile_int8 = 1U << 22U | 1U << 24U | 1U << 25U;
  constexpr unsigned skylake = bit_AVX512F | bit_AVX512CD | bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ;
  const Leaf basic(1, 0);
  const Leaf extended(7, 0);
  const Leaf newest(7, 1);
  if (!has(basic.ecx, bit_SSE4_1)) return 0;
  if (!has(basic.ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C) || !has(saved_state(), ymm_state) ||
      !has(extended.ebx, bit_AVX2 | bit_BMI | bit_BMI2)) {
    return sse41;
  }
  Features found = sse41 | avx2 | (has(newest.eax, bit_AVXVNNI) ? avxvnni : 0);
  if (!has(saved_state(), zmm_state) || !has(extended.ebx, skylake)) return found;
  found |= avx512 | (has(extended.ecx, bit_AVX512VNNI) ? avx512vnni : 0);
  if (!has(newest.eax, bit_AVX512BF16)) return found;
  const bool has_amx = has(extended.edx, amx_bf16_tile_int8) && has(saved_state(), tile_state);
  return found | avx512bf16 | (has_amx ? amx : 0);
}

bool request_amx() {
  constexpr int arch_req_xcomp_perm = 0x1023;
  constexpr int xfeature_xtiledata = 18;
  return syscall(SYS_arch_prctl, arch_req_xcomp_perm, xfeature_xtiledata) == 0;
}
#else
Features detected() { return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0 ? dotprod : 0; }
bool request_amx() { return false; }
#endif

Features allowed() {
  const char* setting = std::getenv("RAGLAN_MAX_ISA");
  const std::string_view name = setting != nullptr ? setting : "";
  if (name == "neon") return ~dotprod;
  if (name == "sse41") return sse41;
  if (name == "avx2") return sse41 | avx2;
  if (name == "avxvnni") return sse41 | avx2 | avxvnni;
  if (name == "avx512") return sse41 | avx2 | avx512;
  if (name == "avx512vnni") return sse41 | avx2 | avx512 | avx512vnni;
  return name == "avx512bf16" ? ~amx : ~Features{0};
}

}  // namespace

Features usable_features() {
  static const Features usable = detected() & allowed();
  return usable;
}

bool is_amx_permitted() {
  static const bool is_permitted = request_amx();
  return is_permitted;
}

}  // namespace raglan::cpu
