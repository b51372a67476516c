#pragma once

#include <Halide.h>

#include <vector>

namespace raglan::gen {

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): four random words for each counter.
struct Philox {
  /// `counter` has four 32-bit words, which depend on `at`. `key` has 64 bits.
  Philox(const std::vector<Halide::Var>& at, const Halide::Tuple& counter, const Halide::Expr& key);

  std::vector<Halide::Func> rounds;
  Halide::Func words{"words"};
};

/// Computes the same words as one expression with no stages, for a counter that may depend on anything.
Halide::Tuple philox_words(const Halide::Tuple& counter, const Halide::Expr& key);

}  // namespace raglan::gen
