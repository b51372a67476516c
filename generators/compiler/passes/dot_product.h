// Dot products of the small numbers that are packed in a 32-bit word. With one word in each vector lane, a
// low-precision GEMM is scheduled just like a `float32` one. Halide's own patterns need a vectorized
// reduction, which gives code several times slower on AVX2 and on AArch64.
#pragma once

#include <Halide.h>

#include <array>

namespace raglan::gen {

// Each returns `sum` plus a dot product of the `uint32` words `x` and `w`. They must be vectorized.

/// `x` is four `int8`, and `w` is four `uint8`. This is `vpdpbusd`, so it needs VNNI or AMX.
Halide::Expr dot_int8_uint8(const Halide::Expr& sum, const Halide::Expr& x, const Halide::Expr& w);

/// Like two of `dot_int8_uint8`, for x86 with no VNNI. The four products from the low halves of the words are
/// summed in an `int16`, as are those from the high halves. The caller must make sure that no sum of any of
/// those four overflows.
Halide::Expr dot_int8_uint8_in_int16(const Halide::Expr& sum, const std::array<Halide::Expr, 2>& x,
                                     const std::array<Halide::Expr, 2>& w);

/// `x` and `w` are four `int8`. This is `sdot` where AArch64 has it.
Halide::Expr dot_int8_int8(const Halide::Expr& sum, const Halide::Expr& x, const Halide::Expr& w);

/// `x` and `w` are two `bfloat16`, and `sum` is a `float32`. This is `vdpbf16ps`.
Halide::Expr dot_bfloat16(const Halide::Expr& sum, const Halide::Expr& x, const Halide::Expr& w);

/// Turns the markers into vector instructions. Lowering throws if the pipeline has none.
void add_dot_product_pass(const Halide::Pipeline& pipeline);

}  // namespace raglan::gen
