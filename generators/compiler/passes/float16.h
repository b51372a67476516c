// Conversions between float32 and the bits of a float16. On a CPU with no instructions for them, Halide's own
// emulation turns NaN into infinity, and OpenCL devices need not have float16 at all.
#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Converts a `uint16` that holds the bits of a float16 to float32.
Halide::Expr from_float16(const Halide::Expr& word);
/// Rounds a float32 to the nearest float16, with ties to even, and returns its bits.
Halide::Expr to_float16(const Halide::Expr& value);

/// A GPU kernel is lowered once for both back ends, so these markers stand for its conversions until each
/// back end replaces them.
inline constexpr const char* from_float16_marker = "raglan_from_float16";
inline constexpr const char* to_float16_marker = "raglan_to_float16";

/// Replaces those markers with integer arithmetic.
Halide::Internal::Stmt emulate_float16(const Halide::Internal::Stmt& code);

}  // namespace raglan::gen
