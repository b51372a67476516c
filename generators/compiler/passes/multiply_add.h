// Kernels are compiled with `strict_float`, which forbids fusing, and Halide 21 has no `fma`.
#pragma once

#include <Halide.h>

#include <string>
#include <vector>

namespace raglan::gen {

/// Returns a b + c, rounded once if the device has a fused instruction. This has two side effects:
/// - LLVM may reassociate two of these if one is the other's `c`.
/// - LLVM assumes that the result is finite, and also that of any cast in the same kernel. A NaN still
/// propagates through arithmetic, but a test for it may be optimized away.
Halide::Expr multiply_add(const Halide::Expr& a, const Halide::Expr& b, const Halide::Expr& c);

/// The marker that stands for `multiply_add` until code is generated.
inline constexpr const char* multiply_add_marker = "raglan_multiply_add";

/// Whether the target has a fused multiply-add. This becomes a constant during lowering.
Halide::Expr has_multiply_add();

/// Links lowered modules into one, in which all arithmetic is strict except for `multiply_add`. Throws if the
/// marker of any other pass is left.
Halide::Module link_strictly(const std::string& name, const std::vector<Halide::Module>& modules);

}  // namespace raglan::gen
