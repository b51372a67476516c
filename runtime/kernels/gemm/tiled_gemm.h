// The single-threaded CPU GEMM: it blocks K and the columns, and calls the microkernel.
#pragma once

#include <raglan/choices.h>

#include "kernels/gemm_microkernel.h"
#include "runtime/kernels/gemm/matrix.h"

namespace raglan {

/// A GEMM's left operand, given by an indirection buffer. Each row is `taps` runs of `k_size` elements, and
/// each run has its own address.
struct GatheredRows {
  const Address* addresses;  ///< Indexed by `row * taps + tap`.
  std::int64_t count;
  std::int64_t taps;
  std::int64_t k_size;
};

class TiledGemm {
 public:
  /// Estimates a GEMM's cost in multiply-adds. Loading the weights costs as much as multiplying a few rows.
  static double work_of(std::int64_t rows, std::int64_t k_size, std::int64_t width) {
    return static_cast<double>(std::max<std::int64_t>(rows, 3)) * static_cast<double>(k_size * width);
  }

  /// Less than about half a microsecond is not worth handing to another thread.
  static int threads_for(double work, Threads threads) {
    return threads.workers(static_cast<std::int64_t>(std::min(work, 1e18)), std::int64_t{1} << 16);
  }

  explicit TiledGemm(DType dtype);

  /// The default tile height. Taller tiles are narrower, and are faster only when one tile covers all the
  /// rows.
  [[nodiscard]] std::int64_t tile_rows() const { return plain_.tile_rows; }

  /// Makes later GEMMs visit their columns in the opposite order, so that they start with the weights that
  /// are still in cache.
  void reverse_column_order() { is_reversed_ = !is_reversed_; }
  [[nodiscard]] bool is_reversed() const { return is_reversed_; }
  [[nodiscard]] std::int64_t ordered_index(std::int64_t index, std::int64_t count) const {
    return is_reversed_ ? count - 1 - index : index;
  }

  /// The size of the `staging` buffer that `multiply` needs for weights that are not packed.
  static std::int64_t staging_bytes(const Matrix& weights);

  /// How many rows of `k_size` elements to multiply at a time, so that the rows stay in cache while the
  /// weights stream past.
  [[nodiscard]] std::int64_t block_rows(std::int64_t k_size) const;

  /// Computes out = activation(x * weights + bias) * multiplier. The rows of `out` are `stride` elements
  /// apart, and `bias` may be null.
  void multiply(const GatheredRows& x, const Matrix& weights, const std::byte* bias, Activation activation,
                std::byte* out, std::int64_t stride, std::byte* staging = nullptr,
                const Multiplier& multiplier = {}) const;

 private:
  struct Block;
  using Code = Kernel<kernels::GemmMicrokernelArgs>;

  void add_block(const Block& block, std::byte* staging) const;

  Code plain_, any_;
  TileCopy copy_;
  bool is_reversed_ = false;
};

}  // namespace raglan
