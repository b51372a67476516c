#include "generators/kernels/random/philox.h"

namespace raglan::gen {

using Halide::cast;
using Halide::Expr;
using Halide::Func;
using Halide::Tuple;

namespace {

constexpr std::uint64_t round_count = 10;

// Each word is held in the low half of a 64-bit lane, whose high half is never read. x86's widening multiply
// takes that form, so no round needs a shuffle.
Tuple next_state(const Tuple& state, const Expr& key, std::uint64_t number) {
  const auto times = [](std::uint64_t factor, const Expr& word) {
    return (word & Expr(std::uint64_t{0xffffffff})) * Expr(factor);
  };
  const Expr first = times(0xD2511F53, state[0]);
  const Expr second = times(0xCD9E8D57, state[2]);
  const Expr low_key = key + Expr(number * 0x9E3779B9);
  const Expr high_key = (key >> 32) + Expr(number * 0xBB67AE85);
  return {(second >> 32) ^ state[1] ^ low_key, second, (first >> 32) ^ state[3] ^ high_key, first};
}

template <class Word>
Tuple as(const Tuple& words) {
  return {cast<Word>(words[0]), cast<Word>(words[1]), cast<Word>(words[2]), cast<Word>(words[3])};
}

}  // namespace

Philox::Philox(const std::vector<Halide::Var>& at, const Tuple& counter, const Expr& key) {
  Tuple state = as<std::uint64_t>(counter);
  for (std::uint64_t number = 0; number < round_count; ++number) {
    const Func& round = rounds.emplace_back("round");
    round(at) = next_state(state, key, number);
    state = round(at);
  }
  words(at) = as<std::uint32_t>(state);
}

Tuple philox_words(const Tuple& counter, const Expr& key) {
  Tuple state = as<std::uint64_t>(counter);
  for (std::uint64_t number = 0; number < round_count; ++number) state = next_state(state, key, number);
  return as<std::uint32_t>(state);
}

}  // namespace raglan::gen
