// Kernels are compiled with `strict_float`, which forbids fusing, and Halide 21 has no `fma`.
#pragma once

#include <Halide.h>

#include <string>
#include <vector>

namespace raglan::gen {

/// a b + c, rounded once where the device can. LLVM may regroup two of them if one is the other's `c`, and
/// takes the result, and that of any cast in the same kernel, for finite: only arithmetic keeps its NaN, not
/// a test of it.
Halide::Expr multiply_add(const Halide::Expr& a, const Halide::Expr& b, const Halide::Expr& c);

/// The call that stands for it until code is generated.
inline constexpr const char* multiply_add_marker = "raglan_multiply_add";

/// A constant of the target.
Halide::Expr has_multiply_add();

/// Joins lowered modules into one, in which only each `multiply_add` is not strict.
Halide::Module link_strictly(const std::string& name, const std::vector<Halide::Module>& modules);

}  // namespace raglan::gen
