// The instructions that the interpreter knows. Their meanings are those of NVIDIA's "Parallel Thread
// Execution ISA", in the chapter "Instruction Set".
#pragma once

#include <bit>
#include <cmath>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include "tests/gpu/ptx/thread.h"

namespace ptx {

struct Operation {
  void (*execute)(const Instruction&, Thread&);
  std::size_t operands;
};

/// The key is a whole opcode, such as `cvt.rzi.s32.f32`. So an unknown modifier makes an unknown instruction,
/// and is never ignored.
using Operations = std::unordered_map<std::string, Operation>;

const Operations& operations();

void add_integer_operations(Operations& table);
void add_float_operations(Operations& table);
void add_memory_operations(Operations& table);

template <class T>
T from_bits(Bits bits) {
  if constexpr (std::is_same_v<T, bool>) {
    return (bits & 1) != 0;
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

/// A signed integer is sign-extended, because its register may be wider than its type.
template <class T>
Bits to_bits(T value) {
  if constexpr (std::is_same_v<T, float>) {
    // Unlike a CPU, a GPU has only one NaN for the results of `f32` arithmetic.
    return std::isnan(value) ? 0x7fffffff : std::bit_cast<std::uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<Bits>(value);
  } else {
    return static_cast<Bits>(value);
  }
}

template <class Formula, class Result, class... Sources>
Operation operation_of(Result (* /*signature*/)(Sources...)) {
  const auto execute = [](const Instruction& instruction, Thread& thread) {
    [&]<std::size_t... index>(std::index_sequence<index...>) {
      thread.registers[instruction.operands[0]] =
          to_bits(Formula()(from_bits<Sources>(thread.registers[instruction.operands[1 + index]])...));
    }(std::index_sequence_for<Sources...>());
  };
  return {execute, 1 + sizeof...(Sources)};
}

/// Makes the operation `destination = formula(sources...)`. The lambda's parameters give the sources' types.
template <class Formula>
Operation operation(Formula formula) {
  return operation_of<Formula>(+formula);
}

/// Calls `visit(T(), name)` for each type of integer, with the name that an opcode gives it.
void for_each_integer_type(const auto& visit) {
  visit(std::int8_t(), ".s8");
  visit(std::int16_t(), ".s16");
  visit(std::int32_t(), ".s32");
  visit(std::int64_t(), ".s64");
  visit(std::uint8_t(), ".u8");
  visit(std::uint16_t(), ".u16");
  visit(std::uint32_t(), ".u32");
  visit(std::uint64_t(), ".u64");
}

/// Returns `name`. For an unsigned type it adds the `.b` and `.f` types of that width, which `mov`, `ld`,
/// `st` and `selp` treat alike.
template <class T>
std::vector<std::string> equivalent_suffixes(const std::string& name) {
  if (std::is_signed_v<T>) return {name};
  const std::string width = name.substr(2);
  if (sizeof(T) < 4) return {name, ".b" + width};
  return {name, ".b" + width, ".f" + width};
}

}  // namespace ptx
