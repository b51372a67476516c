// Halide widens an index to 64 bits after it has added a constant, as in `row * stride + int64(column + 16)`.
// LLVM then keeps a register for each access of an unrolled loop, and spills them. With the constant added
// last, the accesses share one pointer, and each constant becomes the displacement of an instruction.
#pragma once

#include <Halide.h>

#include <cstdint>

namespace raglan::gen {

/// An index that equals `base + displacement`.
struct DisplacedIndex {
  Halide::Expr base;
  std::int64_t displacement = 0;
};

/// Takes the constant terms out of an `int64` index. Halide's signed arithmetic never overflows, so a
/// constant may be moved out of a widening cast.
DisplacedIndex split_off_displacement(const Halide::Expr& index);

/// Rewrites the index of each load and store so that its constant is added last.
Halide::Internal::Stmt with_displacements_last(const Halide::Internal::Stmt& code);

}  // namespace raglan::gen
