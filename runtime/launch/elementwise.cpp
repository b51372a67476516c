// Elementwise kernels want long, dense rows. An operand that has none is staged: copied a tile at a time
// through a buffer that stays in L1. So only the copy kernel needs code for every layout.
#include "runtime/launch/elementwise.h"

#include <algorithm>

#include "kernels/copy.h"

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
bool worth_flattening(const LoopNest& nest) { return nest.columns() < 16 && nest.rows() >= 16; }

Route::Route(const LoopNest& nest) : flat(worth_flattening(nest)) {
  bool may_repeat = nest.operands() == 3;  // A kernel of two operands broadcasts one of them itself.
  for (int operand = 0; operand < nest.operands(); ++operand) {
    const bool repeats = nest.column_stride(operand) == 0 && may_repeat;
    staged[operand] = (flat && !joins_rows(nest, operand)) || (nest.column_stride(operand) != 1 && !repeats);
    if (repeats && !staged[operand]) may_repeat = false;
  }
}

struct Call {
  ElementwiseKernel kernel;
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

using CopyKernel = decltype(kernels::copy(1));

/// One task's staging buffers.
class StagedCall {
 public:
  StagedCall(const Call& call, const Route& route, CopyKernel copy_in, CopyKernel copy_out)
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
    if (route_.staged[0]) copy_out_(result.buffer(), given[0].buffer());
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
      copy_in_(source.buffer(), staged.buffer());
      held = source;
    }
    return staged;
  }

  const Call& call_;
  const Route& route_;
  CopyKernel copy_in_, copy_out_;
  LoopNest::Tile held_{};
  alignas(64) std::array<std::array<std::byte, staging_bytes>, LoopNest::max_operands> buffers_;
};

[[gnu::noinline]] void launch_staged(Threads threads, const Call& call, const LoopNest& nest,
                                     const Route& route, int in_size, int out_size) {
  const CopyKernel copy_in = kernels::copy(in_size);
  const CopyKernel copy_out = kernels::copy(out_size);
  nest.for_each_tile(threads, nest.tile_of(staging_bytes / std::max(in_size, out_size)),
                     nest.task_elements(call.kernel.task_bytes),
                     [&] { return StagedCall(call, route, copy_in, copy_out); });
}

void launch(Threads threads, ElementwiseKernel kernel, std::initializer_list<Aligned> inputs,
            const Tensor& out, const Constants& constants) {
  if (out.elements() == 0) return;
  const LoopNest nest(out, inputs);
  const Route route(nest);
  const Call call{kernel, constants, nest.operands()};
  if (route.flat || route.staged != decltype(route.staged){}) {
    launch_staged(threads, call, nest, route, size_of(inputs.begin()->tensor.dtype()), size_of(out.dtype()));
  } else {
    const std::int64_t task = nest.task_elements(kernel.task_bytes);
    nest.for_each_tile(threads, nest.tile_of(task), task, [&] { return call; });
  }
}

}  // namespace

void map_elements(Threads threads, ElementwiseKernel kernel, const Tensor& x, const Tensor& out,
                  const Constants& constants) {
  launch(threads, kernel, {{x, 0}}, out, constants);
}

void map_elements(Threads threads, ElementwiseKernel kernel, Aligned x, Aligned y, const Tensor& out) {
  launch(threads, kernel, {x, y}, out, {});
}

}  // namespace raglan
