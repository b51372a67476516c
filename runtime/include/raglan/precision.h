#pragma once

#include <raglan/dtype.h>
#include <raglan/export.h>
#include <raglan/status.h>

#include <string_view>

namespace raglan {

class WeightPacker;

/// The arithmetic of a layer's matrix products. Inputs, outputs and everything between the products keep
/// their usual dtype. The lower precisions run only on the CPU, and need no calibration.
///
/// This is a class, and not an enum, so that a program links the kernels of only the precisions that it
/// names.
class RAGLAN_API Precision {
 public:
  /// The default. The operands are not narrowed: products are computed in `float32`, or in `float64` for
  /// `float64` weights.
  static const Precision float32;
  /// Both operands are rounded to `bfloat16`, and their products are summed in `float32`.
  static const Precision bfloat16;
  /// Each row of the input and each column of the weights is quantized to 8 bits, with a scale of its own.
  static const Precision int8;

  /// Takes "float32", "bfloat16" or "int8". A program that calls this links them all.
  static Result<Precision> named(std::string_view name) noexcept;

  [[nodiscard]] constexpr std::string_view name() const noexcept { return name_of(dtype_); }
  constexpr bool operator==(const Precision& other) const noexcept { return dtype_ == other.dtype_; }

 private:
  friend class WeightPacker;
  using Packer = const WeightPacker& (*)();

  constexpr Precision(DType dtype, Packer packer) noexcept : dtype_(dtype), packer_(packer) {}
  static const WeightPacker& bfloat16_packer();
  static const WeightPacker& int8_packer();

  DType dtype_;
  Packer packer_;
};

inline constexpr Precision Precision::float32{DType::float32, nullptr};
inline constexpr Precision Precision::bfloat16{DType::bfloat16, bfloat16_packer};
inline constexpr Precision Precision::int8{DType::int8, int8_packer};

}  // namespace raglan
