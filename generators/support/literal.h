#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Returns `value` as a constant of `type`. Halide folds the cast at once, so it leaves nothing in the
/// kernel.
inline Halide::Expr literal(const Halide::Type& type, double value) {
  return Halide::cast(type, Halide::Expr(value));
}

}  // namespace raglan::gen
