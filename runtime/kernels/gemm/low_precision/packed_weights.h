#pragma once

#include "kernels/gemm_int8.h"
#include "kernels/quantize_row.h"
#include "runtime/core/memory.h"
#include "runtime/kernels/gemm/low_precision.h"

namespace raglan {

/// Transposes `from`, which has at most `panel_lanes` columns, into the rows of `to`. The rest of `to` is
/// filled with zeros.
void stage_columns(const TileCopy& copy, const Matrix& from, Rows to);

/// The kernels of one precision, and the sizes of what they read.
struct LowPrecisionFormat {
  Kernel<kernels::GemmInt8Args> multiply;
  Kernel<kernels::QuantizeRowArgs> convert_input, convert_weights;
  int k_multiple;
  int input_bytes, weight_bytes;  ///< The bytes reserved for each converted element.
  /// If not null, this chooses the `factors` of the two converters, for one block of K of the weights.
  void (*choose_factors)(const Context& context, std::span<const Matrix> parts, std::span<float> for_input,
                         std::span<float> for_weights) = nullptr;
};

/// K is padded with zeros and cut into blocks. Each block of the weights is a packed `Matrix` of 32-bit
/// words, followed by a scale for each column. Each block of a converted input row is a header in a cache
/// line of its own, followed by the row's words.
class PackedWeights final : public LowPrecisionWeights {
 public:
  PackedWeights(const Context& context, const LowPrecisionFormat& format, std::span<const Matrix> parts);

  void run(const Context& context, Rows x, const std::byte* bias, Activation activation, Rows out,
           std::int64_t second_half) const override;
  [[nodiscard]] std::int64_t converted_bytes(std::int64_t rows) const override;
  void convert(std::span<const Address> rows, std::byte* converted) const override;
  void multiply(const Product& product) const override;

 private:
  struct KBlock {
    std::int64_t first, size, padded_size;  ///< In elements.
    Matrix words;
    float* scales;
    std::span<float> input_factors;
    std::int64_t input_offset;  ///< In bytes, within a converted row.
  };

  [[nodiscard]] KBlock k_block(std::int64_t index) const;
  void pack_block(const Context& context, const KBlock& block, std::span<const Matrix> whole_parts) const;
  /// The size of a row of the longest block, in `float32`.
  [[nodiscard]] std::int64_t staging_bytes() const;
  /// `staging` has room for two panels of rows of `staging_bytes`.
  void pack_panel(const KBlock& block, const Matrix& from, std::span<const float> factors,
                  std::int64_t first_column, std::byte* staging) const;
  /// `staging` has room for one row of `staging_bytes`.
  void convert(std::span<const Address> rows, std::byte* converted, std::byte* staging) const;
  void add_strip(const Product& product, const KBlock& block, std::int64_t column,
                 std::int64_t next_column) const;

  const LowPrecisionFormat format_;
  const TileCopy copy_{4};
  const std::int64_t k_size_, padded_k_size_, k_blocks_, width_;
  const std::int64_t row_bytes_;  ///< Of a converted input row.
  Block memory_, input_factors_;
};

/// `format` returns the precision's kernels.
template <LowPrecisionFormat (*format)()>
class PackerOf final : public WeightPacker {
 public:
  [[nodiscard]] std::unique_ptr<const LowPrecisionWeights> pack(
      const Context& context, std::span<const Matrix> parts) const override {
    return std::make_unique<const PackedWeights>(context, format(), parts);
  }
};

}  // namespace raglan
