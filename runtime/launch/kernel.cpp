#include "runtime/launch/kernel.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "runtime/core/refuse.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace raglan {
namespace {

#ifdef __x86_64__
// `__builtin_cpu_supports` would bring start-up code with it.
Isa detected_isa() {
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  __get_cpuid(1, &eax, &ebx, &ecx, &edx);
  if (!has(ecx, bit_SSE4_1)) return Isa::host;
  if (!has(ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C)) return Isa::sse41;

  // The operating system must also save the wider registers.
  constexpr unsigned ymm_state = 0x06;
  constexpr unsigned zmm_state = 0xe6;
  asm volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
  const unsigned saved = eax;
  if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) == 0) return Isa::sse41;
  if (!has(saved, ymm_state) || !has(ebx, bit_AVX2 | bit_BMI | bit_BMI2)) return Isa::sse41;
  const unsigned skylake = bit_AVX512F | bit_AVX512CD | bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ;
  return has(saved, zmm_state) && has(ebx, skylake) ? Isa::avx512 : Isa::avx2;
}
#else
Isa detected_isa() { return Isa::neon; }
#endif

Isa allowed_isa() {
  const char* setting = std::getenv("RAGLAN_MAX_ISA");
  const std::string_view name = setting != nullptr ? setting : "";
  return name == "sse41" ? Isa::sse41 : name == "avx2" ? Isa::avx2 : Isa::avx512;
}

}  // namespace

Isa best_isa() {
  static const Isa best = std::min(detected_isa(), allowed_isa());
  return best;
}

void refuse_old_cpu() { refuse(StatusCode::unsupported, "this build has no kernels that this CPU can run"); }

void refuse_missing_variant(const char* kernel) {
  refuse(StatusCode::internal, "the kernel {} was not built for these arguments", kernel);
}

}  // namespace raglan
