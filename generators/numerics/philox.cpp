#include "generators/numerics/philox.h"

namespace raglan::gen {

using Halide::Expr;
using Halide::Func;
using Halide::ConciseCasts::u32;
using Halide::ConciseCasts::u64;

// Each word lives in the low half of a 64-bit lane, whose high half is never read. That is the form in which
// x86 multiplies, so no round needs a shuffle.
Philox::Philox(const std::vector<Halide::Var>& at, const Halide::Tuple& counter, const Expr& key) {
  const auto times = [](std::uint64_t factor, const Expr& word) {
    return (word & Expr(std::uint64_t{0xffffffff})) * Expr(factor);
  };
  Halide::Tuple state(u64(counter[0]), u64(counter[1]), u64(counter[2]), u64(counter[3]));
  for (std::uint64_t number = 0; number < 10; ++number) {
    const Expr first = times(0xD2511F53, state[0]);
    const Expr second = times(0xCD9E8D57, state[2]);
    const Expr low_key = key + Expr(number * 0x9E3779B9);
    const Expr high_key = (key >> 32) + Expr(number * 0xBB67AE85);
    const Func& round = rounds.emplace_back("round");
    round(at) = {(second >> 32) ^ state[1] ^ low_key, second, (first >> 32) ^ state[3] ^ high_key, first};
    state = round(at);
  }
  words(at) = {u32(state[0]), u32(state[1]), u32(state[2]), u32(state[3])};
}

}  // namespace raglan::gen
