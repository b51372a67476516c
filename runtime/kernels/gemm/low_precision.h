// How the layers reach the low-precision GEMMs. They do so only through these interfaces, so a program that
// names no lower `Precision` links none of that code.
#pragma once

#include <raglan/choices.h>
#include <raglan/precision.h>

#include <memory>

#include "runtime/core/context_internals.h"
#include "runtime/core/refuse.h"
#include "runtime/kernels/gemm/matrix.h"

namespace raglan {

/// A GEMM's right operand, packed in `int8` or `bfloat16` together with its scales. The input, the bias and
/// the output are `float32`. An output row is bit-identical whatever other rows are in the batch.
class LowPrecisionWeights {
 public:
  /// Some columns of a GEMM, on rows that have already been converted.
  struct Product {
    const std::byte* x;
    std::int64_t rows;
    Panel columns;          ///< The first must start a panel.
    const std::byte* bias;  ///< For the first of `columns`, or null.
    Activation activation;
    std::byte* out;  ///< For the first of `columns`.
    std::int64_t out_stride;
    bool is_reversed = false;  ///< Whether to start with the last columns, which may still be in cache.
    Multiplier multiplier{};   ///< For the first of `columns`.
  };

  virtual ~LowPrecisionWeights() = default;

  /// Computes out = activation(x * weights + bias), on the context's threads. `second_half` is as in `Gemm`.
  virtual void run(const Context& context, Rows x, const std::byte* bias, Activation activation, Rows out,
                   std::int64_t second_half) const = 0;

  // These are the two serial steps of `run`, for a caller that gathers its rows, or that multiplies them by
  // several ranges of columns.

  /// The memory that `convert` needs. It must be aligned to a cache line.
  [[nodiscard]] virtual std::int64_t converted_bytes(std::int64_t rows) const = 0;
  virtual void convert(std::span<const Address> rows, std::byte* converted) const = 0;
  virtual void multiply(const Product& product) const = 0;
};

class WeightPacker {
 public:
  /// Returns null for `float32`. Refuses a device or a dtype that a lower precision does not support.
  static const WeightPacker* of(Precision precision, Device device, DType dtype) {
    if (precision.packer_ == nullptr) return nullptr;
    if (is_gpu(device)) {
      refuse(StatusCode::unsupported, "the precision {} runs only on the CPU; use float32 on {}",
             precision.name(), device);
    }
    if (dtype == DType::float64) {
      refuse(StatusCode::invalid_dtype,
             "the precision {} does not take float64 weights; cast them to float32", precision.name());
    }
    return &precision.packer_();
  }

  /// Packs `float32` matrices of one shape side by side, each padded to whole panels.
  [[nodiscard]] virtual std::unique_ptr<const LowPrecisionWeights> pack(
      const Context& context, std::span<const Matrix> parts) const = 0;

 protected:
  ~WeightPacker() = default;
};

}  // namespace raglan
