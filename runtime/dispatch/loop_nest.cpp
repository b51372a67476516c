#include "runtime/dispatch/loop_nest.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "runtime/core/arithmetic.h"
#include "runtime/core/lod_levels.h"

namespace raglan {
namespace {

/// The part size that splits `total` evenly into the fewest parts that are no larger than `limit`.
std::int64_t even_part(std::int64_t total, std::int64_t limit) {
  return total <= limit ? total : ceil_div(total, ceil_div(total, limit));
}

}  // namespace

bool LoopNest::Loop::fits_kernel() const {
  return std::ranges::all_of(strides, [](std::int64_t stride) { return std::abs(stride) <= max_extent; });
}

LoopNest::LoopNest(Operands outputs, Operands inputs) : inputs_(static_cast<int>(inputs.size())) {
  const auto for_each_operand = [&](const auto& visit) {
    for (const Operands operands : {inputs, outputs}) std::ranges::for_each(operands, visit);
  };
  for_each_operand([this](const BroadcastOperand& operand) {
    data_[operands_] = TensorInternals::bytes(operand.tensor);
    element_bytes_ += sizes_[operands_++] = size_of(operand.tensor.dtype());
  });

  const Tensor& out = outputs.begin()->tensor;
  for (int axis = out.rank() - 1; axis >= 0; --axis) {
    if (out.shape()[axis] == 1) continue;
    Loop& loop = loops_[depth_++] = {out.shape()[axis], {}};
    int index = 0;
    for_each_operand([&](const BroadcastOperand& operand) { loop.strides[index++] = operand.stride(axis); });
  }
  // The loops follow the memory order of the first output, whatever the order of its dimensions.
  if (!out.is_contiguous()) {
    std::ranges::sort(std::span(loops_).first(depth_), {},
                      [this](const Loop& loop) { return std::abs(loop.strides[inputs_]); });
  }
  merge_loops();
  if (depth_ == 0) {
    loops_[depth_++].extent = 1;
    loops_[0].strides.fill(1);
  }
  if (depth_ == 1) loops_[depth_++] = {1, {}};
  if (depth_ > 2) choose_rows();
}

void LoopNest::merge_loops() {
  int last = 0;
  for (int i = 1; i < depth_; ++i) {
    Loop& inner = loops_[last];
    const auto continues = [&](std::int64_t step, std::int64_t stride) {
      return step * inner.extent == stride;
    };
    if (std::ranges::equal(inner.strides, loops_[i].strides, continues)) {
      inner.extent *= loops_[i].extent;
    } else {
      loops_[++last] = loops_[i];
    }
  }
  depth_ = std::min(depth_, last + 1);
}

/// Chooses the loop that becomes a tile's rows: the loop along which a transposed input is contiguous or, if
/// tiles would be tiny, the longest loop.
void LoopNest::choose_rows() {
  constexpr std::int64_t tiny_tile = 128;
  const auto outer = std::span(loops_).first(depth_).subspan(1);
  auto chosen = std::ranges::find_if(outer, [this](const Loop& loop) { return is_transposing(loop); });
  if (chosen == outer.end()) chosen = outer.begin();
  if (columns() * chosen->extent < tiny_tile) chosen = std::ranges::max_element(outer, {}, &Loop::extent);
  std::rotate(outer.begin(), chosen, chosen + 1);
}

bool LoopNest::is_transposing(const Loop& rows) const {
  for (int operand = 0; operand < inputs_; ++operand) {
    if (std::abs(column_stride(operand)) > 1 && std::abs(rows.strides[operand]) == 1) return true;
  }
  return false;
}

TileShape LoopNest::tile_of(std::int64_t elements) const {
  // Each column of a transposed input is in a different cache line, so a tile is kept narrow, to have enough
  // rows to use each line fully.
  constexpr std::int64_t transposed_columns = 32;
  // A long row is split at cache line boundaries, or each vector of its later tiles would straddle two lines.
  constexpr std::int64_t line = 64;
  const std::int64_t column_limit = !loops_[0].fits_kernel()    ? 1
                                    : is_transposing(loops_[1]) ? transposed_columns
                                    : elements < line           ? elements
                                                                : elements / line * line;
  const std::int64_t width = std::min(columns(), column_limit);
  if (!loops_[1].fits_kernel()) return {width, 1};
  return {width, width * rows() <= elements ? rows()
                                            : even_part(rows(), std::max<std::int64_t>(1, elements / width))};
}

std::int64_t LoopNest::count_tiles(TileShape shape) const {
  std::int64_t count = ceil_div(columns(), shape.columns) * ceil_div(rows(), shape.rows);
  for (int i = 2; i < depth_; ++i) count *= loops_[i].extent;
  return count;
}

LoopNest::Tile LoopNest::first_tile(TileShape shape) const {
  Tile tile;
  for (int i = 0; i < operands_; ++i) {
    tile[i] = {data_[i], sizes_[i], {shape.columns, column_stride(i)}, {shape.rows, row_stride(i)}};
  }
  return tile;
}

LoopNest::Cursor LoopNest::cursor_at(TileShape shape, std::int64_t index) const {
  Cursor cursor{first_tile(shape), {}};
  for (int loop = 0; index > 0; ++loop) {
    const std::int64_t step = shape.step_in(loop);
    const std::int64_t steps = ceil_div(loops_[loop].extent, step);
    move(cursor, loop, step, index % steps * step);
    index /= steps;
  }
  return cursor;
}

void LoopNest::advance(Cursor& cursor, TileShape shape) const {
  for (int loop = 0; loop < depth_; ++loop) {
    const std::int64_t step = shape.step_in(loop);
    if (const std::int64_t next = cursor.starts[loop] + step; next < loops_[loop].extent) {
      move(cursor, loop, step, next);
      return;
    }
    if (cursor.starts[loop] > 0) move(cursor, loop, step, 0);
  }
}

void LoopNest::move(Cursor& cursor, int loop, std::int64_t step, std::int64_t start) const {
  const std::int64_t distance = start - std::exchange(cursor.starts[loop], start);
  for (int operand = 0; operand < operands_; ++operand) {
    OperandTile& operand_tile = cursor.tile[operand];
    operand_tile.data += distance * loops_[loop].strides[operand] * operand_tile.element_size;
    if (loop < 2) {
      (loop == 0 ? operand_tile.columns : operand_tile.rows).extent =
          std::min(step, loops_[loop].extent - start);
    }
  }
}

}  // namespace raglan
