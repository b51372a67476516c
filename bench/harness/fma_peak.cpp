#include "bench/harness/fma_peak.h"

#include <array>

namespace {

#ifdef __AVX512F__
constexpr int lanes = 16;
#elif defined(__AVX__)
constexpr int lanes = 8;
#else
constexpr int lanes = 4;
#endif
using Vector [[gnu::vector_size(lanes * sizeof(float))]] = float;

/// The number of independent sums exceeds the FMA latency times the number of FMA units, and fits in the
/// registers.
constexpr int chains = lanes == 16 ? 24 : 14;

volatile float opaque = 0.5F;

}  // namespace

std::int64_t multiply_adds_at_peak(std::int64_t count) {
  const std::int64_t rounds = count / lanes / chains + 1;
  const Vector factor = Vector{} + opaque;
  std::array<Vector, chains> sums;
  for (Vector& sum : sums) sum = Vector{} + opaque;
  for (std::int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 24
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
  Vector total{};
  for (const Vector& sum : sums) total += sum;
  for (int lane = 0; lane < lanes; ++lane) opaque = total[lane] > 0 ? 0.5F : 0;
  return rounds * lanes * chains;
}
