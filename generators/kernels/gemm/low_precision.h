// The CPU's GEMM microkernel in `int8` and `bfloat16`.
#pragma once

#include "generators/compiler/passes/dot_product.h"
#include "generators/compiler/passes/multiply_add.h"
#include "generators/kernels/gemm/constants.h"
#include "generators/kernels/gemm/microkernel.h"

namespace raglan::gen {

inline bool multiplies_bfloat16(schedules::Extension extension) {
  return extension == schedules::Extension::avx512bf16 || extension == schedules::Extension::amx;
}

/// Both operands come from a `RowConverter`, as 32-bit words. Every sum is accumulated in order of k.
class LowPrecisionMicrokernel : public Microkernel<LowPrecisionMicrokernel> {
 public:
  explicit LowPrecisionMicrokernel(DType precision) : precision_(precision) {}

  Input<Buffer<std::uint32_t, 2>> x{"x"};                  // (word of K, row)
  Input<Buffer<std::uint32_t, 2>> x_headers{"x_headers"};  // (word, row)
  Input<Buffer<float, 1>> weight_scales{"weight_scales"};  // (column)

  [[nodiscard]] GemmTypes gemm_types() const {
    if (precision_ == DType::int8) {
      // x86 multiplies signed bytes only by unsigned ones, so there the weights have 128 added.
      return {Int(8), get_target().arch == Target::X86 ? UInt(8) : Int(8), Int(32), Float(32)};
    }
    const Type bfloat16 = Halide::BFloat(16);
    return {multiplies_bfloat16(extension()) ? bfloat16 : Float(32), bfloat16, Float(32), Float(32)};
  }

  void generate() {
    start_at_zero(x, x_headers, weight_scales);
    weights.dim(1).set_stride(panel_lanes);
    if (types.input.bits() > types.weight.bits()) {
      multiply_widened();
    } else {
      multiply_words();
    }
  }

 private:
  void multiply_words() {
    const bool sums_in_int16 = types.weight.is_uint() && extension() == schedules::Extension::none;
    const int words_per_step = sums_in_int16 ? 2 : 1;
    // This shows Halide that an unrolled loop has no tail.
    constexpr int words_multiple = bfloat16_k_multiple / 2;
    const RDom k(0, weights.dim(1).extent() / words_multiple * (words_multiple / words_per_step), "k");
    Halide::FuncRef sum = sums(column, row);
    if (sums_in_int16) {
      sum = dot_int8_uint8_in_int16(sum, {x(2 * k, row), x(2 * k + 1, row)},
                                    {weight_word(2 * k), weight_word(2 * k + 1)});
    } else {
      const auto dot = types.weight.is_bfloat() ? dot_bfloat16
                       : types.weight.is_uint() ? dot_int8_uint8
                                                : dot_int8_int8;
      sum = dot(sum, x(k, row), weight_word(k));
    }
    const Expr product = types.accumulator.is_int() ? dequantized(sum) : sum;
    apply_schedule(schedules::LowPrecisionGemmStages{activated(product, k), words_per_step});
  }

  void multiply_widened() {
    const RDom k(0, 2 * weights.dim(1).extent(), "k");
    const Expr pair = weight_word(k / 2);
    const Expr weight = reinterpret(types.input, select(k % 2 == 0, pair << 16, pair & Expr(0xffff0000)));
    sums(column, row) = multiply_add(reinterpret(types.input, x(k, row)), weight, sums(column, row));
    apply_schedule(schedules::WidenedGemmStages{activated(sums(column, row), k)});
  }

  /// The sum is exact, and no multiply-add is fused here, so every instruction set gives the same bits.
  [[nodiscard]] Expr dequantized(const Expr& sum) const {
    const Expr offset = types.weight.is_uint() ? 128 * reinterpret<int>(x_headers(header_total, row)) : 0;
    // The two scales are multiplied first, because the sum times only one of them could overflow.
    const Expr scale = reinterpret<float>(x_headers(header_scale, row)) * weight_scales(column);
    return cast(types.output, sum - offset) * scale;
  }

  schedules::MicrokernelStages activated(const Expr& product, const RDom& k) {
    return finish(product, k, [&](const Expr& total) {
      return select(is_activation(activation, "gelu"), maths::quick_gelu(total),
                    is_activation(activation, "silu"), maths::quick_silu(total),
                    activate_gate(activation, total));
    });
  }

  DType precision_;
};

}  // namespace raglan::gen
