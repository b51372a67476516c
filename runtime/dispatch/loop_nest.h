// Iterates over tensors of any rank and strides in two-dimensional tiles, the only shape that kernels handle.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>

#include "runtime/core/tensor_internals.h"
#include "runtime/dispatch/kernel.h"
#include "runtime/dispatch/parallel.h"

namespace raglan {

/// A broadcast operand: a tensor whose dimension 0 lines up with `first_axis` of the output. It is broadcast
/// along the axes that it lacks, and along those where its size is 1.
struct BroadcastOperand {
  BroadcastOperand(const Tensor& tensor, int first_axis = 0) : tensor(tensor), first_axis(first_axis) {}

  static BroadcastOperand at_end(const Tensor& tensor, int rank) { return {tensor, rank - tensor.rank()}; }

  [[nodiscard]] std::int64_t size(int axis) const {
    const int own = axis - first_axis;
    return own >= 0 && own < tensor.rank() ? tensor.shape()[own] : 1;
  }
  [[nodiscard]] std::int64_t stride(int axis) const {
    return size(axis) == 1 ? 0 : tensor.strides()[axis - first_axis];
  }

  const Tensor& tensor;
  int first_axis;
};

using Operands = std::initializer_list<BroadcastOperand>;

/// One operand's part of a tile.
struct OperandTile {
  /// The members have no initializers, so a tile's unused operand tiles cost nothing to construct.
  struct Side {
    std::int64_t extent, stride;
  };

  std::byte* data;
  int element_size;
  Side columns, rows;

  [[nodiscard]] Buffer buffer() const {
    return {data, element_size, {columns.extent, columns.stride}, {rows.extent, rows.stride}};
  }
  [[nodiscard]] std::byte* at(std::int64_t column, std::int64_t row) const {
    return data + (column * columns.stride + row * rows.stride) * element_size;
  }
};

struct TileShape {
  std::int64_t columns, rows;

  [[nodiscard]] std::int64_t step_in(int loop) const { return loop > 1 ? 1 : (loop == 0 ? columns : rows); }
};

/// The fewest loops that visit every element of an output, innermost first. There are at least two: columns
/// and rows. The operands are the inputs and then the outputs, in the order that an elementwise kernel takes
/// them.
class LoopNest {
 public:
  /// This limit only sizes arrays on the stack.
  static constexpr int max_operands = 8;
  using Tile = std::array<OperandTile, max_operands>;

  struct Loop {
    std::int64_t extent;
    std::array<std::int64_t, max_operands> strides;

    /// Whether the strides fit in a kernel's 32 bits.
    [[nodiscard]] bool fits_kernel() const;
  };

  /// The outputs must have the same shape, and at least one element.
  LoopNest(Operands outputs, Operands inputs);

  [[nodiscard]] int inputs() const { return inputs_; }
  [[nodiscard]] int operands() const { return operands_; }
  [[nodiscard]] std::span<const Loop> loops() const { return std::span(loops_).first(depth_); }
  [[nodiscard]] const std::array<std::byte*, max_operands>& data() const { return data_; }
  [[nodiscard]] const std::array<int, max_operands>& element_sizes() const { return sizes_; }
  [[nodiscard]] std::int64_t columns() const { return loops_[0].extent; }
  [[nodiscard]] std::int64_t rows() const { return loops_[1].extent; }
  [[nodiscard]] std::int64_t column_stride(int operand) const { return loops_[0].strides[operand]; }
  [[nodiscard]] std::int64_t row_stride(int operand) const { return loops_[1].strides[operand]; }

  /// A tile of at most `elements` that suits the strides.
  [[nodiscard]] TileShape tile_of(std::int64_t elements) const;
  /// How many elements make a task that reads and writes `task_bytes`.
  [[nodiscard]] std::int64_t task_elements(std::int64_t task_bytes) const {
    return task_bytes / element_bytes_;
  }

  /// Each task gets a visitor from `make_visitor()`, and calls it with its tiles in turn.
  void for_each_tile(Threads threads, TileShape shape, std::int64_t task_elements,
                     const auto& make_visitor) const {
    if (depth_ == 2 && shape.columns == columns() && shape.rows == rows()) {
      make_visitor()(first_tile(shape));
      return;
    }
    threads.split(count_tiles(shape), grain_of(task_elements, shape.columns * shape.rows),
                  [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                    auto visit = make_visitor();
                    Cursor cursor = cursor_at(shape, begin);
                    for (std::int64_t index = begin; index < end; ++index, advance(cursor, shape)) {
                      visit(cursor.tile);
                    }
                  });
  }

 private:
  struct Cursor {
    Tile tile;
    std::array<std::int64_t, max_rank> starts;  ///< In each loop.
  };

  void merge_loops();
  void choose_rows();
  [[nodiscard]] bool is_transposing(const Loop& rows) const;
  [[nodiscard]] std::int64_t count_tiles(TileShape shape) const;
  [[nodiscard]] Tile first_tile(TileShape shape) const;
  [[nodiscard]] Cursor cursor_at(TileShape shape, std::int64_t index) const;
  void advance(Cursor& cursor, TileShape shape) const;
  void move(Cursor& cursor, int loop, std::int64_t step, std::int64_t start) const;

  std::array<Loop, max_rank> loops_;
  std::array<std::byte*, max_operands> data_{};
  std::array<int, max_operands> sizes_{};
  int depth_ = 0;
  int inputs_;
  int operands_ = 0;
  int element_bytes_ = 0;
};

}  // namespace raglan
