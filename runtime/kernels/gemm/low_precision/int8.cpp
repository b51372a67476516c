#include <cmath>
#include <numeric>

#include "generators/kernels/gemm/constants.h"
#include "generators/kernels/gemm/panel_constants.h"
#include "generators/kernels/gemm/variants.h"
#include "kernels/add_shares_of_squares.h"
#include "runtime/kernels/gemm/low_precision/packed_weights.h"

namespace raglan {
namespace {

/// Returns 1 or -1. Without such random signs, the rotation would turn a row's mean into one large element.
float sign_of(std::size_t k) {
  constexpr std::array<unsigned, 8> digits_of_pi{0x243f, 0x6a88, 0x85a3, 0x08d3,
                                                 0x1319, 0x8a2e, 0x0370, 0x7344};
  return (digits_of_pi.at(k / 16 % 8) >> k % 16 & 1U) == 0 ? 1 : -1;
}

/// `rms` is that of an input channel's weights, relative to all channels. Its square root gives the least
/// error if the channels' inputs are about equally large. Far from 1 it more likely makes up for the unit of
/// a feature, so there the factor follows `rms` itself, and the error does not depend on those units.
float factor_for(double rms) {
  const double factor = std::max(std::clamp(std::sqrt(rms), rms / 2, rms * 4), 0x1p-40);
  // With five significant bits, the factor rarely depends on the order in which `rms` was summed.
  const double unit = std::ldexp(1.0, std::ilogb(factor) - 4);
  return static_cast<float>(std::round(factor / unit) * unit);
}

/// Each input channel is multiplied by a factor, and its weights are divided by it, as in SmoothQuant. That
/// shrinks a trained network's outlier activations, because their channels have small weights.
void choose_factors(const Context& context, std::span<const Matrix> parts, std::span<float> for_input,
                    std::span<float> for_weights) {
  const std::int64_t size = std::ssize(for_input);
  const Scratch<double> shares(context, size);
  const Scratch<float> staging(context, size * panel_lanes);
  const TileCopy copy(sizeof(float));
  const auto add_shares = kernels::add_shares_of_squares();
  std::ranges::fill(shares.span(), 0);
  // Every column counts equally, so that large columns do not cost the small ones their accuracy.
  for (const Matrix& part : parts) {
    for (std::int64_t first = 0; first < part.width; first += panel_lanes) {
      const std::int64_t count = std::min<std::int64_t>(panel_lanes, part.width - first);
      stage_columns(copy, part.columns(first, count),
                    {reinterpret_cast<std::byte*>(staging.data()), DType::float32, count, size});
      for (std::int64_t column = 0; column < count; ++column) {
        add_shares(
            {.column = Buffer(staging.span().subspan(column * size, size)), .shares = Buffer(shares.span())});
      }
    }
  }

  const double total = std::reduce(shares.data(), shares.data() + size);
  for (std::int64_t k = 0; k < size; ++k) {
    const double ratio = total > 0 ? shares[k] / total * static_cast<double>(parts[0].k_size) : 1;
    const float factor = factor_for(std::sqrt(ratio));
    for_input[k] = sign_of(k) * int8_headroom * factor;
    for_weights[k] = sign_of(k) * int8_headroom / factor;
  }
}

LowPrecisionFormat int8_format() {
  return {.multiply = kernels::gemm_int8(DType::int8),
          .convert_input = kernels::quantize_row(DType::int8, Operand::input),
          .convert_weights = kernels::quantize_row(DType::int8, Operand::weights),
          .k_multiple = int8_k_multiple,
          .input_bytes = 1,
          .weight_bytes = 1,
          .choose_factors = choose_factors};
}

}  // namespace

const WeightPacker& Precision::int8_packer() {
  static constexpr PackerOf<int8_format> packer;
  return packer;
}

}  // namespace raglan
