// Every tensor reaches a kernel as unsigned words of its element size, and these functions convert between
// words and numbers. Halide's own types will not do: its `bfloat16` loses NaNs, and not every back end has
// `float16`.
#pragma once

#include <Halide.h>
#include <raglan/dtype.h>

namespace raglan::gen {

using Halide::Expr;

Halide::Type word_type(int bytes);
Halide::Type word_type(DType dtype);
/// The type that arithmetic on `dtype` is done in. A `bool` is a byte that holds 0 or 1.
Halide::Type compute_type(DType dtype);

/// Returns the number that is stored in the low bytes of `word`, in the compute type.
Expr decode(DType dtype, const Expr& word);
/// Returns the word that stores `value`, which is in the compute type. An integer may be in any type that
/// wraps to the right one.
Expr encode(DType dtype, const Expr& value);

/// Converts `value` to the compute type of `dtype` by the rules of `cast`, in such a way that a later
/// `encode` does not round twice.
Expr convert(const Expr& value, DType dtype);

}  // namespace raglan::gen
