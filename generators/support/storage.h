// Every tensor reaches a kernel as unsigned words of its element size. These go from words to numbers and
// back. Halide's own `bfloat16` loses NaNs, and not every back end has `float16`.
#pragma once

#include <Halide.h>
#include <raglan/dtype.h>

namespace raglan::gen {

using Halide::Expr;

Halide::Type word_type(int bytes);
Halide::Type word_type(DType dtype);
/// The type that arithmetic on `dtype` is done in. A `bool` is a byte that holds 0 or 1.
Halide::Type compute_type(DType dtype);

/// The number in the low bytes of `word`, in the compute type.
Expr decode(DType dtype, const Expr& word);
/// `value` is in the compute type or, for an integer, in any type that wraps to the right one.
Expr encode(DType dtype, const Expr& value);

/// In a GPU kernel these calls stand for the conversions of float16, until code is generated.
inline constexpr const char* from_float16_marker = "raglan_from_float16";
inline constexpr const char* to_float16_marker = "raglan_to_float16";
/// Replaces them with integer arithmetic.
Halide::Internal::Stmt with_float16_by_hand(const Halide::Internal::Stmt& code);

/// `value` as the compute type of `dtype`, by the rules of `cast`, such that `encode` rounds only once.
Expr convert(const Expr& value, DType dtype);

}  // namespace raglan::gen
