// Instructions on integers, bits and predicates.
#include <algorithm>

#include "tests/gpu/ptx/operations.h"

namespace ptx {
namespace {

using Word = std::uint32_t;
__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

template <class T>
constexpr Word width_of = 8 * sizeof(T);

/// Arithmetic on this wraps, and the product of two values is exact.
Uint128 widened(auto value) { return static_cast<Uint128>(value); }

template <class T>
void add_arithmetic(Operations& table, const std::string& type) {
  table["add" + type] = operation([](T a, T b) { return static_cast<T>(widened(a) + b); });
  table["sub" + type] = operation([](T a, T b) { return static_cast<T>(widened(a) - b); });
  table["mul.lo" + type] = operation([](T a, T b) { return static_cast<T>(widened(a) * b); });
  table["mul.hi" + type] = operation([](T a, T b) { return static_cast<T>(widened(a) * b >> width_of<T>); });
  table["mad.lo" + type] = operation([](T a, T b, T c) { return static_cast<T>(widened(a) * b + c); });
  if constexpr (sizeof(T) < 8) {
    table["mul.wide" + type] = operation([](T a, T b) { return to_bits(a) * to_bits(b); });
    table["mad.wide" + type] = operation([](T a, T b, Bits c) { return to_bits(a) * to_bits(b) + c; });
  }
  // Division by zero does not trap, and its result is unspecified.
  table["div" + type] = operation([](T a, T b) { return static_cast<T>(b == 0 ? -1 : Int128{a} / b); });
  table["rem" + type] = operation([](T a, T b) { return static_cast<T>(b == 0 ? -1 : Int128{a} % b); });
  table["min" + type] = operation([](T a, T b) { return std::min(a, b); });
  table["max" + type] = operation([](T a, T b) { return std::max(a, b); });
  if constexpr (std::is_signed_v<T>) {
    table["neg" + type] = operation([](T a) { return static_cast<T>(-widened(a)); });
    table["abs" + type] = operation([](T a) { return static_cast<T>(a < 0 ? -widened(a) : widened(a)); });
  }
  table["setp.lt" + type] = operation([](T a, T b) { return a < b; });
  table["setp.le" + type] = operation([](T a, T b) { return a <= b; });
  table["setp.gt" + type] = operation([](T a, T b) { return a > b; });
  table["setp.ge" + type] = operation([](T a, T b) { return a >= b; });
}

/// A shift by the width or more shifts every bit out, where x86 would take the amount modulo the width.
template <class T>
T shifted_right(T a, Word amount) {
  return static_cast<T>(Int128{a} >> std::min(amount, width_of<T>));
}

template <class T>
void add_for_any_integer(Operations& table, const std::string& type) {
  table["setp.eq" + type] = operation([](T a, T b) { return a == b; });
  table["setp.ne" + type] = operation([](T a, T b) { return a != b; });
  table["shr" + type] = operation([](T a, Word amount) { return shifted_right(a, amount); });
}

/// A signed field is sign-extended from its own top bit, or from that of `a` if the field reaches past it.
template <class T>
T bit_field(T a, std::uint8_t position, std::uint8_t length) {
  if (length == 0) return 0;
  const Word unused = width_of<T> - std::min<Word>(length, width_of<T>);
  return shifted_right(static_cast<T>(widened(shifted_right(a, position)) << unused), unused);
}

template <class T>
void add_bitwise(Operations& table, const std::string& type) {
  table["and" + type] = operation([](T a, T b) { return static_cast<T>(a & b); });
  table["or" + type] = operation([](T a, T b) { return static_cast<T>(a | b); });
  table["xor" + type] = operation([](T a, T b) { return static_cast<T>(a ^ b); });
  table["not" + type] = operation([](T a) { return static_cast<T>(~a); });
  table["shl" + type] =
      operation([](T a, Word amount) { return static_cast<T>(widened(a) << std::min(amount, width_of<T>)); });
  table["clz" + type] = operation([](T a) { return std::countl_zero(a); });
  table["popc" + type] = operation([](T a) { return std::popcount(a); });
}

/// Each of the four low nibbles of `selectors` picks one of eight bytes, or with its top bit that byte's
/// sign.
Word permuted_bytes(Word low, Word high, Word selectors) {
  Word result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    const auto byte = static_cast<std::int8_t>((Bits{high} << 32 | low) >> 8 * (selectors & 7));
    result |= Word{static_cast<std::uint8_t>((selectors & 8) != 0 ? byte >> 7 : byte)} << 8 * i;
  }
  return result;
}

/// `exact` gets the sources and the carry that comes in. Bit 32 of its result is the carry that goes out.
template <auto exact, std::size_t sources, bool reads_carry, bool writes_carry>
Operation with_carry() {
  const auto execute = [](const Instruction& instruction, Thread& thread) {
    const auto source = [&](int i) {
      return Bits{from_bits<Word>(thread.registers[instruction.operands[i]])};
    };
    const Bits result = exact(source(1), source(2), source(3), reads_carry && thread.carry ? 1 : 0);
    thread.registers[instruction.operands[0]] = static_cast<Word>(result);
    if (writes_carry) thread.carry = (result >> 32 & 1) != 0;
  };
  return {execute, 1 + sources};
}

template <auto exact, std::size_t sources>
void add_extended_precision(Operations& table, const std::string& name, const std::string& half = "") {
  table[name + half + ".cc.u32"] = with_carry<exact, sources, false, true>();
  table[name + "c" + half + ".cc.u32"] = with_carry<exact, sources, true, true>();
  table[name + "c" + half + ".u32"] = with_carry<exact, sources, true, false>();
}

Bits sum(Bits a, Bits b, Bits /*c*/, Bits carry) { return a + b + carry; }
Bits difference(Bits a, Bits b, Bits /*c*/, Bits borrow) { return a - b - borrow; }
Bits low_product_sum(Bits a, Bits b, Bits c, Bits carry) { return (a * b & 0xffffffff) + c + carry; }
Bits high_product_sum(Bits a, Bits b, Bits c, Bits carry) { return (a * b >> 32) + c + carry; }

}  // namespace

void add_integer_operations(Operations& table) {
  for_each_integer_type([&]<class T>(T, const std::string& type) {
    for_each_integer_type([&]<class From>(From, const std::string& from) {
      table["cvt" + type + from] = operation([](From a) { return static_cast<T>(a); });
    });
    if constexpr (sizeof(T) >= 2) {
      add_arithmetic<T>(table, type);
      add_for_any_integer<T>(table, type);
      table["bfe" + type] = operation(
          [](T a, std::uint8_t position, std::uint8_t length) { return bit_field(a, position, length); });
    }
    if constexpr (sizeof(T) >= 2 && std::is_unsigned_v<T>) {
      add_for_any_integer<T>(table, ".b" + type.substr(2));
      add_bitwise<T>(table, ".b" + type.substr(2));
    }
  });

  table["prmt.b32"] = operation([](Word a, Word b, Word c) { return permuted_bytes(a, b, c); });
  table["shf.l.wrap.b32"] = operation(
      [](Word low, Word high, Word amount) { return (Bits{high} << 32 | low) << (amount & 31) >> 32; });
  add_extended_precision<sum, 2>(table, "add");
  add_extended_precision<difference, 2>(table, "sub");
  add_extended_precision<low_product_sum, 3>(table, "mad", ".lo");
  add_extended_precision<high_product_sum, 3>(table, "mad", ".hi");

  table["and.pred"] = operation([](bool a, bool b) { return a && b; });
  table["or.pred"] = operation([](bool a, bool b) { return a || b; });
  table["xor.pred"] = operation([](bool a, bool b) { return a != b; });
  table["not.pred"] = operation([](bool a) { return !a; });
}

}  // namespace ptx
