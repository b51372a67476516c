// A PTX module, decoded for the interpreter.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace ptx {

/// Something that a GPU or its compiler would reject, or that the interpreter does not know.
struct Fault : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The contents of a register. Each instruction reads only as many low bits as its type has.
using Bits = std::uint64_t;

/// An index into a thread's registers. Constants, parameters, labels and the addresses of variables have
/// slots too, so an instruction reads all its operands in the same way.
using Slot = std::uint32_t;

/// The special registers are in the first slots, each as x, y and z.
inline constexpr Slot thread_index = 0, block_size = 3, block_index = 6, grid_size = 9;

/// The lowest shared addresses are reserved for the system, as they are from sm_80 on.
inline constexpr Bits first_shared_address = 1024;

struct Thread;

struct Instruction {
  void (*execute)(const Instruction&, Thread&);
  std::array<Slot, 5> operands{};  ///< In the order written, with each vector flattened.
  Slot guard = 0;                  ///< The instruction runs if this predicate equals `guard_value`.
  bool guard_value = true;
  int line = 0;
  Bits offset = 0;  ///< The constant part of an address.
};

struct Parameter {
  Slot slot;
  int bytes;
  bool is_pointer;
};

struct Function {
  std::size_t start;  ///< The index of its first instruction.
  std::vector<Parameter> parameters;
};

/// No function is recursive, so all the functions share one set of registers and one area of local memory.
struct Module {
  /// Throws a `Fault` for any directive, instruction or name that it does not know.
  static Module parse(std::string text);
  /// Adds the number and the text of a line to the description of a problem.
  [[nodiscard]] std::string describe(int line, std::string_view problem) const;

  std::string text;
  std::vector<Instruction> code{};
  std::vector<Bits> initial_registers{};
  std::vector<std::byte> constant_memory{};
  std::size_t local_bytes = 0;
  bool has_shared_memory = false, has_barriers = false;
  std::map<std::string, Function, std::less<>> kernels{};
};

}  // namespace ptx
