#include <cstring>

#include "tests/gpu/ptx/global_memory.h"
#include "tests/gpu/ptx/operations.h"

namespace ptx {
namespace {

enum class Space : std::uint8_t { generic, global, shared, local, constant };

/// Generic addresses in this window are local. All others are global.
constexpr Bits local_window = Bits{1} << 40, window_size = Bits{1} << 32;

[[noreturn, gnu::noinline]] void fault(const char* problem) { throw Fault(problem); }

inline std::byte* inside(std::span<const std::byte> memory, Bits offset, Bits size, const char* problem) {
  if (offset > memory.size() || size > memory.size() - offset) fault(problem);
  return const_cast<std::byte*>(memory.data()) + offset;
}

template <Space space>
[[gnu::always_inline]] inline std::byte* locate(Thread& thread, Bits address, Bits size, Access access) {
  if (address % size != 0) fault("the address is misaligned");
  // Addresses in the small spaces have 32 bits, and the rest of the register is ignored.
  const Bits low = static_cast<std::uint32_t>(address);
  if (space == Space::shared) {
    return inside(thread.shared, low - first_shared_address, size,
                  "the address is outside the shared memory");
  }
  if (space == Space::constant) {
    return inside(thread.constant, low, size, "the address is outside the constant memory");
  }
  if (space == Space::local || (space == Space::generic && address - local_window < window_size)) {
    return inside(thread.local, low, size, "the address is outside the local memory");
  }
  return thread.global->locate(thread, address, size, access);
}

template <Space space, class T, int lanes>
void load(const Instruction& instruction, Thread& thread) {
  const Bits address = thread.registers[instruction.operands[lanes]] + instruction.offset;
  std::array<T, lanes> values;
  std::memcpy(values.data(), locate<space>(thread, address, sizeof values, Access::load), sizeof values);
  for (int i = 0; i < lanes; ++i) thread.registers[instruction.operands[i]] = to_bits(values[i]);
}

template <Space space, class T, int lanes>
void store(const Instruction& instruction, Thread& thread) {
  const Bits address = thread.registers[instruction.operands[0]] + instruction.offset;
  std::array<T, lanes> values;
  for (int i = 0; i < lanes; ++i) values[i] = from_bits<T>(thread.registers[instruction.operands[1 + i]]);
  std::memcpy(locate<space>(thread, address, sizeof values, Access::store), values.data(), sizeof values);
}

template <Space space, class T, int lanes>
void add_access(Operations& table, const std::string& modifiers) {
  if constexpr (sizeof(T) * lanes <= 16) {
    table["ld" + modifiers] = {load<space, T, lanes>, lanes + 1};
    if constexpr (space != Space::constant) {
      table["st" + modifiers] = {store<space, std::make_unsigned_t<T>, lanes>, lanes + 1};
    }
  }
}

template <Space space>
void add_space(Operations& table, const std::string& space_name) {
  for_each_integer_type([&]<class T>(T, const std::string& name) {
    for (const std::string& type : equivalent_suffixes<T>(name)) {
      add_access<space, T, 1>(table, space_name + type);
      add_access<space, T, 2>(table, space_name + ".v2" + type);
      add_access<space, T, 4>(table, space_name + ".v4" + type);
    }
  });
}

}  // namespace

// `ld.global.nc` is left out on purpose. generators/compiler/gpu/ptx.cpp says why no kernel may use it.
void add_memory_operations(Operations& table) {
  add_space<Space::generic>(table, "");
  add_space<Space::global>(table, ".global");
  add_space<Space::shared>(table, ".shared");
  add_space<Space::local>(table, ".local");
  add_space<Space::constant>(table, ".const");
  table["cvta.to.global.u64"] = operation([](Bits address) { return address; });
  table["cvta.local.u64"] = operation([](Bits address) { return local_window + address; });
}

}  // namespace ptx
