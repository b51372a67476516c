// This follows the encodings and the pseudocode in volume 2 of Intel's Software Developer's Manual.
#include "tests/isas/amx_interpreter.h"

#include <ucontext.h>

#include <array>
#include <bit>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace raglan::test {
namespace {

struct TileConfig {
  std::uint8_t palette, start_row;
  std::array<std::uint8_t, 14> reserved;
  std::array<std::uint16_t, 16> row_bytes;
  std::array<std::uint8_t, 16> rows;
};
using Tile = std::array<std::array<std::uint32_t, 16>, 16>;

TileConfig config{};
std::array<Tile, 8> tiles{};
long products = 0;

void require(bool condition) {
  if (!condition) std::abort();
}

std::byte* pointer_in(greg_t value) { return std::bit_cast<std::byte*>(value); }

/// An instruction with a three-byte VEX prefix, from the opcode map 0F38.
struct Instruction {
  enum Prefix : std::uint8_t { none = 0, f3 = 2, f2 = 3 };

  explicit Instruction(const greg_t* registers) {
    const auto* code = reinterpret_cast<const std::uint8_t*>(pointer_in(registers[REG_RIP]));
    require(code[0] == 0xc4 && code[1] % 32 == 2);
    prefix = Prefix(code[2] % 4);
    vvvv = 15 - code[2] / 8 % 16;
    opcode = code[3];
    reg = code[4] / 8 % 8;
    rm = code[4] % 8;
    const int mod = code[4] / 64;
    has_address = mod != 3;
    if (!has_address) return;

    constexpr std::array by_number{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                   REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    int base = rm;
    if (rm == 4) {
      const int sib = code[length++];
      const int index = sib / 8 % 8 + (code[1] / 64 % 2 == 0 ? 8 : 0);
      stride = index == 4 ? 0 : registers[by_number.at(index)] * (1 << sib / 64);
      base = sib % 8;
    }
    require(mod != 0 || base != 5);  // The kernels use no absolute or RIP-relative address.
    std::int32_t displacement = mod == 1 ? static_cast<std::int8_t>(code[length++]) : 0;
    if (mod == 2) std::memcpy(&displacement, code + std::exchange(length, length + 4), 4);
    address = pointer_in(registers[by_number.at(base + (code[1] / 32 % 2 == 0 ? 8 : 0))]) + displacement;
  }

  [[nodiscard]] bool is(int code, Prefix with) const { return opcode == code && prefix == with; }

  Prefix prefix;
  int opcode, reg, rm, vvvv;
  int length = 5;
  bool has_address;
  std::byte* address = nullptr;
  std::int64_t stride = 0;
};

/// Raglan's tiles are always whole. Using one that has not been configured is a fault, as on hardware.
Tile& tile(int number) {
  require(config.palette == 1 && config.rows.at(number) == 16 && config.row_bytes.at(number) == 64);
  return tiles.at(number);
}

void multiply(const Instruction& instruction, const auto& add_dot_product) {
  require(instruction.reg != instruction.rm && instruction.reg != instruction.vvvv &&
          instruction.rm != instruction.vvvv);
  Tile& sums = tile(instruction.reg);
  const Tile& a = tile(instruction.rm);
  const Tile& b = tile(instruction.vvvv);
  for (int row = 0; row < 16; ++row) {
    for (int k = 0; k < 16; ++k) {
      for (int column = 0; column < 16; ++column) add_dot_product(sums[row][column], a[row][k], b[k][column]);
    }
  }
  ++products;
}

void execute(const Instruction& instruction) {
  if (instruction.is(0x49, Instruction::none)) {  // ldtilecfg, or tilerelease
    config = {};
    tiles = {};
    if (instruction.has_address) {
      std::memcpy(&config, instruction.address + instruction.stride, sizeof(config));
    }
  } else if (instruction.is(0x49, Instruction::f2)) {  // tilezero
    tile(instruction.reg) = {};
  } else if (instruction.is(0x4b, Instruction::f2) || instruction.is(0x4b, Instruction::f3)) {
    for (std::byte* memory = instruction.address; auto& row : tile(instruction.reg)) {
      const bool is_load = instruction.prefix == Instruction::f2;  // tileloadd, or tilestored
      is_load ? std::memcpy(row.data(), memory, sizeof(row)) : std::memcpy(memory, row.data(), sizeof(row));
      memory += instruction.stride;
    }
  } else if (instruction.is(0x5e, Instruction::f3)) {  // tdpbsud
    multiply(instruction, [](std::uint32_t& sum, std::uint32_t a, std::uint32_t b) {
      for (unsigned shift = 0; shift < 32; shift += 8) {
        sum += static_cast<std::int8_t>(a >> shift) * (b >> shift & 255U);
      }
    });
  } else {
    require(instruction.is(0x5c, Instruction::f3));  // tdpbf16ps
    multiply(instruction, [](std::uint32_t& sum, std::uint32_t a, std::uint32_t b) {
      const auto number = [](std::uint32_t bits) { return std::bit_cast<float>(bits); };
      sum = std::bit_cast<std::uint32_t>(number(sum) + number(a << 16U) * number(b << 16U) +
                                         number(a & 0xffff0000U) * number(b & 0xffff0000U));
    });
  }
}

}  // namespace

void interpret_amx() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int /*signal*/, siginfo_t* /*info*/, void* context) {
    greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    const Instruction instruction(registers);
    execute(instruction);
    registers[REG_RIP] += instruction.length;
  };
  sigaction(SIGILL, &action, nullptr);
}

long interpreted_products() { return products; }

}  // namespace raglan::test
