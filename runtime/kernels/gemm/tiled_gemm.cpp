#include "runtime/kernels/gemm/tiled_gemm.h"

#include "generators/kernels/gemm/constants.h"
#include "generators/kernels/gemm/panel_constants.h"
#include "generators/kernels/gemm/variants.h"
#include "runtime/kernels/gemm/strips.h"

namespace raglan {

/// One block of the K dimension.
struct TiledGemm::Block {
  const GatheredRows& x;
  std::int64_t first_tap, taps;
  std::int64_t first_k, k_size;  ///< The range of k within each tap.
  Matrix weights;
  OperandTile start;
  Activation activation;
  Multiplier multiplier;
  OperandTile out;
};

TiledGemm::TiledGemm(DType dtype)
    : plain_(kernels::gemm_microkernel(dtype, Epilogue::plain)),
      any_(kernels::gemm_microkernel(dtype, Epilogue::any)),
      copy_(size_of(dtype)) {}

std::int64_t TiledGemm::staging_bytes(const Matrix& weights) {
  if (weights.is_in_panels()) return 0;
  return std::min<std::int64_t>(weights.k_size, gemm_k_block) * strip_columns * size_of(weights.dtype);
}

std::int64_t TiledGemm::block_rows(std::int64_t k_size) const {
  const std::int64_t row_bytes = std::clamp<std::int64_t>(k_size, gemm_k_block / 2, gemm_k_block) * 4;
  return round_up(grain_of(plain_.task_bytes(), row_bytes), tile_rows());
}

void TiledGemm::multiply(const GatheredRows& x, const Matrix& weights, const std::byte* bias,
                         Activation activation, std::byte* out, std::int64_t stride, std::byte* staging,
                         const Multiplier& multiplier) const {
  const int size = size_of(weights.dtype);
  const OperandTile result{out, size, {weights.width, 1}, {x.count, stride}};
  OperandTile start = start_from(bias, result);

  const std::int64_t taps_at_once =
      x.taps == 1
          ? 1
          : std::clamp<std::int64_t>(gemm_k_block / std::max<std::int64_t>(x.k_size, 1), 1, block_taps);
  for (std::int64_t tap = 0; tap < x.taps; tap += taps_at_once) {
    const std::int64_t taps = std::min(taps_at_once, x.taps - tap);
    for (std::int64_t first = 0; first == 0 || first < x.k_size; first += gemm_k_block) {
      const std::int64_t k_size = std::min<std::int64_t>(gemm_k_block, x.k_size - first);
      const bool is_last = tap + taps == x.taps && first + k_size == x.k_size;
      add_block({x, tap, taps, first, k_size, weights.k_slice(tap * x.k_size + first, taps * k_size), start,
                 is_last ? activation : Activation::identity, is_last ? multiplier : Multiplier(), result},
                staging);
      start = result;
    }
  }
}

void TiledGemm::add_block(const Block& block, std::byte* staging) const {
  const GatheredRows& x = block.x;
  const Matrix& all = block.weights;
  const int size = block.out.element_size;
  const RowTiles tiles(x.count, plain_);
  const OperandTile multiplier = multiplier_of(block.multiplier, block.out);

  const auto add_columns = [&](std::int64_t left, std::int64_t width, const NextPanel& next_panel) {
    Matrix part = all.columns(left, width);
    const bool has_whole_panels = width % panel_lanes == 0;
    // Weights that are read only once or twice are not worth packing.
    if (!part.is_in_panels() && (part.column_stride != 1 || !has_whole_panels || tiles.count > 2)) {
      const Matrix staged = Matrix::packed({}, staging, part.dtype, part.k_size, width);
      pack(copy_, part, staged);
      part = staged;
    }
    Buffer weights(part.k_size > 0 ? part.data : block.out.data, size, {panel_lanes, 1},
                   {part.k_size, part.k_stride},
                   {ceil_div(width, panel_lanes), part.is_in_panels() ? part.panel_stride : panel_lanes});

    const bool is_plain = block.multiplier.data == nullptr &&
                          (block.activation == Activation::identity || block.activation == Activation::relu);
    tiles.for_each_height([&](std::int64_t tile, std::int64_t row, std::int64_t count, int height) {
      (is_plain && has_whole_panels ? plain_ : any_)(
          {.weights = weights,
           .accumulator_init =
               Buffer(block.start.at(left, row), size, {width, 1}, {count, block.start.rows.stride}),
           .activation = static_cast<int>(block.activation),
           .multiplier = Buffer(multiplier.at(left, row), size, {width, 1}, {count, multiplier.rows.stride}),
           .height = height,
           .next_panel = next_panel.address + tile * part.k_size * next_panel.step,
           .next_panel_step = next_panel.step,
           .addresses = Buffer::rows_of(x.addresses + row * x.taps + block.first_tap, {block.taps, 1},
                                        {count, x.taps}),
           .k_begin = static_cast<int>(block.first_k),
           .k_size = static_cast<int>(block.k_size),
           .out = Buffer(block.out.at(left, row), size, {width, 1}, {count, block.out.rows.stride})});
    });
  };

  const std::int64_t strips = ceil_div(all.width, strip_columns);
  for (std::int64_t index = 0; index < strips; ++index) {
    const std::int64_t column = ordered_index(index, strips) * strip_columns;
    add_columns(column, std::min<std::int64_t>(strip_columns, all.width - column),
                NextPanel::of(all, ordered_index(index + 1, strips) * strip_columns, tiles.count));
  }
}

}  // namespace raglan
