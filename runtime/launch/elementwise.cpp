// Elementwise kernels want long, dense rows. An operand that has none is staged: copied a tile at a time
// through a buffer that stays in L1. So only the copy kernel needs code for every layout.
#include "runtime/launch/elementwise.h"

#include <algorithm>

#include "runtime/core/context_internals.h"
#include "runtime/launch/copy.h"
#include "runtime/launch/gpu_operations.h"
#include "runtime/launch/streamed_copy.h"

namespace raglan {
namespace {

constexpr std::int64_t staging_bytes = 8192;

/// How a call reaches its kernel.
struct Route {
  explicit Route(const LoopNest& nest);

  bool flat = false;  ///< The rows of a tile are joined into one.
  std::array<bool, LoopNest::max_operands> staged{};
};

bool joins_rows(const LoopNest& nest, int operand) {
  return nest.row_stride(operand) == nest.column_stride(operand) * nest.columns();
}

/// Rows under two vectors would be all tail.
bool worth_flattening(std::int64_t columns, std::int64_t rows) { return columns < 16 && rows >= 16; }

Route::Route(const LoopNest& nest) : flat(worth_flattening(nest.columns(), nest.rows())) {
  bool may_repeat = nest.operands() == 3;  // A kernel of two operands broadcasts one of them itself.
  for (int operand = 0; operand < nest.operands(); ++operand) {
    const bool repeats = nest.column_stride(operand) == 0 && may_repeat;
    staged[operand] = (flat && !joins_rows(nest, operand)) || (nest.column_stride(operand) != 1 && !repeats);
    if (repeats && !staged[operand]) may_repeat = false;
  }
}

struct Call {
  const ElementwiseKernel& kernel;
  const Constants& constants;
  int operands;

  void operator()(const LoopNest::Tile& tile) const {
    const Patch& out = tile[0];
    const Patch& x = tile[1];
    const Patch& y = tile[operands - 1];
    const bool in_place = out.data == x.data || out.data == y.data;
    kernel(x.buffer(), y.buffer(), constants[0], constants[1], constants[2], in_place, out.buffer());
  }
};

/// One task's staging buffers.
class StagedCall {
 public:
  StagedCall(const Call& call, const Route& route, const PatchCopy& copy_in, const PatchCopy& copy_out)
      : call_(call), route_(route), copy_in_(copy_in), copy_out_(copy_out) {}

  void operator()(const LoopNest::Tile& given) {
    LoopNest::Tile tile = given;
    for (int i = 0; i < call_.operands; ++i) {
      if (route_.staged[i]) tile[i] = stage(i, given[i]);
    }
    const Patch result = tile[0];
    if (route_.flat) {
      for (Patch& patch : tile) patch.columns.extent *= std::exchange(patch.rows.extent, 1);
    }
    call_(tile);
    if (route_.staged[0]) copy_out_(result, given[0]);
  }

 private:
  Patch stage(int operand, const Patch& source) {
    const Patch staged{buffers_[operand].data(),
                       source.element_size,
                       {source.columns.extent, 1},
                       {source.rows.extent, source.columns.extent}};
    // A broadcast operand is the same for tile after tile.
    Patch& held = held_[operand];
    const bool is_held = held.data == source.data && held.columns.extent == source.columns.extent &&
                         held.rows.extent >= source.rows.extent;
    if (operand > 0 && !is_held) {
      copy_in_(source, staged);
      held = source;
    }
    return staged;
  }

  const Call& call_;
  const Route& route_;
  const PatchCopy& copy_in_;
  const PatchCopy& copy_out_;
  LoopNest::Tile held_{};
  alignas(64) std::array<std::array<std::byte, staging_bytes>, LoopNest::max_operands> buffers_;
};

/// Sends the result through L1 and then past the caches, which saves reading what it replaces. That gains
/// only if the pieces are so small that the reads of one overlap the writes of the last.
class StreamedCall {
 public:
  static constexpr std::int64_t piece_bytes = 512;
  static constexpr std::int64_t least_row_bytes = 16 * piece_bytes;

  /// In place, the result is read anyway. Most operators of one operand are bound by their arithmetic.
  static bool suits(const HostKnobs& knobs, const Aligned& x, const Aligned& y, const Tensor& out) {
    const int size = size_of(out.dtype());
    return StreamedCopy::available && &x != &y && size >= 4 &&
           out.elements() * size >= knobs.streamed_bytes() && out.data() != x.tensor.data() &&
           out.data() != y.tensor.data();
  }

  explicit StreamedCall(const Call& call) : call_(call) {}
  StreamedCall(const StreamedCall&) = delete;
  StreamedCall& operator=(const StreamedCall&) = delete;
  ~StreamedCall() { publish_streamed(); }

  void operator()(const LoopNest::Tile& tile) {
    const Patch& out = tile[0];
    const std::int64_t piece = piece_bytes / out.element_size;
    for (std::int64_t row = 0; row < out.rows.extent; ++row) {
      const std::int64_t to_line = -reinterpret_cast<std::uintptr_t>(out.at(0, row)) % 64 / out.element_size;
      const std::int64_t head = std::min(to_line, out.columns.extent);
      const std::int64_t tail = (out.columns.extent - head) % piece;
      run(tile, row, 0, head, head);
      run(tile, row, head, out.columns.extent - tail, piece);
      run(tile, row, out.columns.extent - tail, out.columns.extent, tail);
    }
  }

 private:
  void run(const LoopNest::Tile& tile, std::int64_t row, std::int64_t begin, std::int64_t end,
           std::int64_t step) {
    const Patch& x = tile[1];
    const Patch& y = tile[call_.operands - 1];
    Buffer x_piece(nullptr, x.element_size, {step, x.columns.stride}, {1, 0});
    Buffer y_piece(nullptr, y.element_size, {step, y.columns.stride}, {1, 0});
    Buffer result(piece_.data(), tile[0].element_size, {step, 1}, {1, 0});
    const auto [first, second, third] = call_.constants;
    for (std::int64_t column = begin; column < end; column += step) {
      call_.kernel(x_piece.over(x.at(column, row)), y_piece.over(y.at(column, row)), first, second, third,
                   false, result);
      stream(piece_.data(), tile[0].at(column, row), step * tile[0].element_size);
    }
  }

  const Call& call_;
  alignas(64) std::array<std::byte, piece_bytes> piece_;
};

[[gnu::noinline]] void launch_staged(Threads threads, const Call& call, const LoopNest& nest,
                                     const Route& route, int in_size, int out_size) {
  const PatchCopy copy_in(in_size);
  const PatchCopy copy_out(out_size);
  nest.for_each_tile(threads, nest.tile_of(staging_bytes / std::max(in_size, out_size)),
                     nest.task_elements(call.kernel.task_bytes()),
                     [&] { return StagedCall(call, route, copy_in, copy_out); });
}

[[gnu::noinline]] void launch_nest(Threads threads, const Call& call, const LoopNest& nest, int in_size,
                                   int out_size, bool may_stream) {
  const Route route(nest);
  const std::int64_t task = nest.task_elements(call.kernel.task_bytes());
  if (route.flat || route.staged != decltype(route.staged){}) {
    launch_staged(threads, call, nest, route, in_size, out_size);
  } else if (may_stream && nest.columns() * out_size >= StreamedCall::least_row_bytes) {
    nest.for_each_tile(threads, nest.tile_of(task), task, [&] { return StreamedCall(call); });
  } else {
    nest.for_each_tile(threads, nest.tile_of(task), task, [&] { return call; });
  }
}

/// Whether the input is contiguous, and its shape is the end of the output's.
bool repeats_as_rows(const Aligned& input, const Tensor& out) {
  const Shape& shape = input.tensor.shape();
  if (!input.tensor.is_contiguous() || input.first_axis + shape.rank() != out.rank()) return false;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != out.shape()[input.first_axis + axis]) return false;
  }
  return true;
}

/// Most small calls are plainly one tile, and making a loop nest would take longer than their arithmetic.
bool launch_as_one_tile(const Call& call, const Aligned& x, const Aligned& y, const Tensor& out) {
  constexpr std::int64_t small = 1024;
  if (out.elements() > small || !out.is_contiguous() || !repeats_as_rows(x, out) ||
      !repeats_as_rows(y, out)) {
    return false;
  }
  const std::int64_t columns = std::min(x.tensor.elements(), y.tensor.elements());
  const std::int64_t rows = static_cast<int>(out.elements()) / static_cast<int>(columns);
  if (worth_flattening(columns, rows)) return false;
  const auto patch = [&](const Tensor& tensor) -> Patch {
    return {TensorInternals::bytes(tensor),
            size_of(tensor.dtype()),
            {columns, 1},
            {rows, tensor.elements() == columns ? 0 : columns}};
  };
  call({patch(out), patch(x.tensor), patch(y.tensor)});
  return true;
}

[[gnu::noinline]] void launch_on_gpu(const Context& context, const Call& call,
                                     std::initializer_list<Aligned> inputs, const Tensor& out,
                                     const Gate& gate) {
  gpu::map_elements(context, call.kernel.gpu, LoopNest(out, inputs), call.constants, gate);
}

void launch(const Context& context, const ElementwiseKernel& kernel, std::initializer_list<Aligned> inputs,
            const Tensor& out, const Constants& constants, const Gate& gate) {
  const Call call{kernel, constants, static_cast<int>(inputs.size()) + 1};
  const Aligned& x = *inputs.begin();
  const Aligned& y = *std::prev(inputs.end());
  if (out.elements() == 0) return;
  if (is_gpu(context)) {
    launch_on_gpu(context, call, inputs, out, gate);
  } else if (!launch_as_one_tile(call, x, y, out)) {
    launch_nest(context, call, LoopNest(out, inputs), size_of(x.tensor.dtype()), size_of(out.dtype()),
                StreamedCall::suits(kernel, x, y, out));
  }
}

}  // namespace

void map_elements(const Context& context, const ElementwiseKernel& kernel, const Tensor& x, const Tensor& out,
                  const Constants& constants) {
  launch(context, kernel, {{x, 0}}, out, constants, {});
}

void map_elements(const Context& context, const ElementwiseKernel& kernel, Aligned x, Aligned y,
                  const Tensor& out, const Gate& gate) {
  launch(context, kernel, {x, y}, out, {}, gate);
}

}  // namespace raglan
