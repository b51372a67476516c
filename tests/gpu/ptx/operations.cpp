// The table of all operations, and those that only move values or choose the next instruction.
#include "tests/gpu/ptx/operations.h"

namespace ptx {
namespace {

template <class Half>
void add_packing(Operations& table, const std::string& whole) {
  constexpr int width = 8 * sizeof(Half);
  table["mov" + whole + " pack"] = operation([](Half low, Half high) { return Bits{high} << width | low; });
  const auto unpack = [](const Instruction& instruction, Thread& thread) {
    const Bits both = thread.registers[instruction.operands[2]];
    thread.registers[instruction.operands[0]] = static_cast<Half>(both);
    thread.registers[instruction.operands[1]] = static_cast<Half>(both >> width);
  };
  table["mov" + whole + " unpack"] = {unpack, 3};
}

void add_moves(Operations& table) {
  for_each_integer_type([&]<class T>(T, const std::string& name) {
    for (const std::string& type : equivalent_suffixes<T>(name)) {
      // A parameter is kept in a register.
      for (const char* move : {"mov", "ld.param", "st.param"}) {
        table[move + type] = operation([](T a) { return a; });
      }
      table["selp" + type] = operation([](T a, T b, bool condition) { return condition ? a : b; });
    }
  });
  table["mov.pred"] = operation([](bool a) { return a; });
  add_packing<std::uint16_t>(table, ".b32");
  add_packing<std::uint32_t>(table, ".b64");
}

void add_control_flow(Operations& table) {
  const auto branch = [](const Instruction& instruction, Thread& thread) {
    thread.next = thread.registers[instruction.operands[0]];
  };
  const auto barrier = [](const Instruction& instruction, Thread& thread) {
    if (thread.registers[instruction.operands[0]] != 0) throw Fault("only barrier 0 is supported");
    thread.state = Thread::State::at_barrier;
  };
  table["bra"] = {branch, 1};
  table["bar.sync"] = {barrier, 1};
  table["exit"] = {[](const Instruction&, Thread& thread) { thread.state = Thread::State::exited; }, 0};
}

}  // namespace

const Operations& operations() {
  // The table is never destroyed, because a static tensor's destructor may still run a kernel.
  static const Operations* const all = [] {
    auto* const table = new Operations;
    for (const auto add :
         {add_moves, add_control_flow, add_integer_operations, add_float_operations, add_memory_operations}) {
      add(*table);
    }
    return table;
  }();
  return *all;
}

}  // namespace ptx
