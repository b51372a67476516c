// What the host does around each call of a GEMM microkernel, in any precision.
#pragma once

#include "generators/kernels/gemm/panel_constants.h"
#include "runtime/core/memory.h"
#include "runtime/kernels/gemm/matrix.h"

namespace raglan {

/// A strip's bias, where the GEMM has none.
inline constexpr std::array<double, strip_columns> no_bias{};

/// The value that the sums of `out` start from, in the first block of K.
inline OperandTile start_from(const std::byte* bias, const OperandTile& out) {
  const void* data = bias != nullptr ? static_cast<const void*>(bias) : no_bias.data();
  return {static_cast<std::byte*>(const_cast<void*>(data)),
          out.element_size,
          {out.columns.extent, bias != nullptr ? 1 : 0},
          {out.rows.extent, 0}};
}

/// The multiplier of a product that is not gated.
template <class T>
const void* strip_of_ones() {
  static constexpr auto strip = [] {
    std::array<T, strip_columns> ones{};
    ones.fill(1);
    return ones;
  }();
  return strip.data();
}

/// What the activated sums of `out` are multiplied by: the rows of `given`, or ones if it has no data.
inline OperandTile multiplier_of(const Multiplier& given, const OperandTile& out) {
  if (given.data != nullptr) {
    return {given.data, out.element_size, out.columns, {out.rows.extent, given.stride}};
  }
  const void* ones = out.element_size == 4 ? strip_of_ones<float>() : strip_of_ones<double>();
  return {static_cast<std::byte*>(const_cast<void*>(ones)),
          out.element_size,
          {out.columns.extent, 0},
          {out.rows.extent, 0}};
}

/// Cuts rows into tiles whose heights differ by at most one row, because a short leftover tile would be bound
/// by loading its weights.
class RowTiles {
 public:
  RowTiles(std::int64_t rows, const HostKnobs& knobs)
      : count(rows <= knobs.max_tile_rows ? 1 : ceil_div(rows, knobs.tile_rows)),
        rows_(rows),
        height_(rows / count),
        tall_tiles_(rows % count) {}

  /// Calls `visit(first_tile, first_row, rows, height)` for the tiles of each height.
  void for_each_height(const auto& visit) const {
    const std::int64_t tall_rows = tall_tiles_ * (height_ + 1);
    if (tall_rows > 0) visit(0, 0, tall_rows, static_cast<int>(height_ + 1));
    if (tall_rows < rows_) visit(tall_tiles_, tall_rows, rows_ - tall_rows, static_cast<int>(height_));
  }

  const std::int64_t count;

 private:
  std::int64_t rows_, height_, tall_tiles_;
};

/// The next strip of weights. The tiles of the current strip each prefetch an equal share of it.
struct NextPanel {
  static NextPanel of(const Matrix& all, std::int64_t column, std::int64_t tiles) {
    const bool is_contiguous = all.is_in_panels() && all.panel_stride == all.k_size * panel_lanes;
    if (!is_contiguous || tiles == 1 || column < 0 || column >= all.width) {
      return {address_of(no_bias.data()), 0};
    }
    const std::int64_t bytes_per_k = std::int64_t{strip_columns} * size_of(all.dtype);
    return {address_of(all.columns(column, 0).data),
            std::min(cache_line, static_cast<int>(ceil_div(bytes_per_k, tiles)))};
  }

  Address address;
  int step;  ///< The bytes that a tile prefetches for each k.
};

}  // namespace raglan
