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

/// `value` as the compute type of `dtype`, by the rules of `cast`, such that `encode` rounds only once.
Expr convert(const Expr& value, DType dtype);

}  // namespace raglan::gen
