#pragma once

#include <span>

#include "tests/gpu/ptx/program.h"

namespace ptx {

class GlobalMemory;

struct Thread {
  enum class State : std::uint8_t { running, at_barrier, exited };

  Bits* registers;
  std::size_t next;  ///< The index of the next instruction.
  std::uint32_t index_in_block, block;
  GlobalMemory* global;
  std::span<std::byte> shared, local;
  std::span<const std::byte> constant;
  State state = State::running;
  bool carry = false;
};

}  // namespace ptx
