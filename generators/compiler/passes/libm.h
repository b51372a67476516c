// Calls of the C maths library, for functions whose Halide versions are not accurate enough.
#pragma once

#include <Halide.h>

#include <string>

namespace raglan::gen {

/// Calls `name` in the precision of `x`. It must be "pow" or "fmod", the two that the GPU back ends
/// translate.
Halide::Expr libm(const std::string& name, const Halide::Expr& x, const Halide::Expr& y);

/// Whether `libm` made this call.
bool is_libm(const Halide::Internal::Call* call);

}  // namespace raglan::gen
