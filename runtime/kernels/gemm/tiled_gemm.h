// One thread's share of a matrix product on the CPU.
#pragma once

#include <raglan/choices.h>

#include "kernels/gemm_microkernel.h"
#include "runtime/kernels/gemm/matrix.h"

namespace raglan {

using Address = std::uint64_t;
inline Address address_of(const void* data) { return reinterpret_cast<Address>(data); }

/// The left operand. Each row is `taps` runs of `depth` elements, which may lie anywhere.
struct GatheredRows {
  const Address* addresses;  ///< Those of a row's taps are together.
  std::int64_t count;
  std::int64_t taps;
  std::int64_t depth;
};

class TiledGemm {
 public:
  /// In multiply-adds. Fetching the weights takes as long as a few rows do.
  static double work_of(std::int64_t rows, std::int64_t depth, std::int64_t width) {
    return static_cast<double>(std::max<std::int64_t>(rows, 3)) * static_cast<double>(depth * width);
  }

  /// Less than about half a microsecond is not worth handing to another thread.
  static int threads_for(double work, Threads threads) {
    return threads.workers(static_cast<std::int64_t>(std::min(work, 1e18)), std::int64_t{1} << 16);
  }

  explicit TiledGemm(DType dtype);

  /// Taller tiles are narrower, and pay only where one of them takes all the rows.
  [[nodiscard]] std::int64_t tile_rows() const { return plain_.usual_tile; }

  /// Later products take their columns in the other order, so that they start with the weights that are still
  /// in cache.
  void turn_around() { is_turned_ = !is_turned_; }
  [[nodiscard]] std::int64_t in_turn(std::int64_t index, std::int64_t count) const {
    return is_turned_ ? count - 1 - index : index;
  }

  /// What `multiply` needs for weights that are not packed.
  static std::int64_t staging_bytes(const Matrix& weights);

  /// How many rows of `depth` to take at a time, so that they stay in cache while the weights go by.
  [[nodiscard]] std::int64_t block_rows(std::int64_t depth) const;

  /// out = activation(x weights + bias), where the rows of `out` are `stride` elements apart. `bias` may be
  /// null.
  void multiply(const GatheredRows& x, const Matrix& weights, const std::byte* bias, Activation activation,
                std::byte* out, std::int64_t stride, std::byte* staging = nullptr) const;

 private:
  struct Block;
  using Code = Kernel<kernels::GemmMicrokernelArgs>;

  void add_block(const Block& block, std::byte* staging) const;

  Code plain_, any_;
  PatchCopy copy_;
  bool is_turned_ = false;
};

}  // namespace raglan
