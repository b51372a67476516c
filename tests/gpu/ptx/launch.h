// An interpreter of PTX, which enforces the rules of the hardware.
#pragma once

#include <random>

#include "tests/gpu/ptx/global_memory.h"

namespace ptx {

using Extents = std::array<unsigned, 3>;

struct Launch {
  const Module& module;
  const Function& kernel;
  Extents grid, block;
  std::size_t shared_bytes;
  std::vector<Bits> arguments;
};

/// Runs one thread at a time, as far as its next barrier. The order of the blocks, and that of a block's
/// threads after each barrier, are drawn from `random`, so a race is likely to change the answer. Throws a
/// `Fault` for a misaligned or out-of-bounds access, for threads at different barriers, and for a race
/// between blocks in an allocation that several arguments point into. `traffic` may be null.
void run(const Launch& launch, std::span<const Region> regions, std::mt19937& random, Traffic* traffic);

}  // namespace ptx
