// Elementwise kernels need long, contiguous rows. An operand with any other layout is staged: it is copied,
// one tile at a time, through a buffer that stays in L1. So only the copy kernel needs code for every layout.
#include "runtime/kernels/elementwise/elementwise.h"

#include <algorithm>
#include <optional>

#include "runtime/core/context_internals.h"
#include "runtime/core/refuse.h"
#include "runtime/dispatch/streamed_copy.h"
#include "runtime/kernels/copy/copy.h"

namespace raglan {
namespace {

constexpr std::int64_t staging_bytes = 8192;

template <class T>
using PerOperand = std::array<T, LoopNest::max_operands>;

/// Decides which operands of a call are staged, and whether tiles are flattened.
struct Route {
  explicit Route(const LoopNest& nest);

  bool flat = false;  ///< The rows of a tile are joined into one.
  PerOperand<bool> staged{};
};

bool joins_rows(const LoopNest& nest, int operand) {
  return nest.row_stride(operand) == nest.column_stride(operand) * nest.columns();
}

/// A row shorter than two vectors would run entirely in the kernel's loop tail.
bool worth_flattening(std::int64_t columns, std::int64_t rows) { return columns < 16 && rows >= 16; }

Route::Route(const LoopNest& nest) : flat(worth_flattening(nest.columns(), nest.rows())) {
  bool may_repeat = nest.inputs() > 1;  // A kernel with several inputs broadcasts one of them itself.
  for (int operand = 0; operand < nest.operands(); ++operand) {
    const bool repeats = nest.column_stride(operand) == 0 && may_repeat;
    staged[operand] = (flat && !joins_rows(nest, operand)) || (nest.column_stride(operand) != 1 && !repeats);
    if (repeats && !staged[operand]) may_repeat = false;
  }
}

/// The kernel's views of a tile.
class TileBuffers {
 public:
  TileBuffers(const LoopNest::Tile& tile, int operands) {
    for (int i = 0; i < operands; ++i) pointers_[i] = *new (&slots_[i].buffer) Buffer(tile[i].buffer());
  }

  [[nodiscard]] const ElementwiseKernel::Buffers& pointers() const { return pointers_; }
  void move_to(int operand, std::byte* data) { slots_[operand].buffer.rebind(data); }

 private:
  /// The union leaves unused buffers uninitialized, because initializing them would slow a small call down.
  union Slot {
    Slot() {}  // NOLINT(modernize-use-equals-default): a defaulted constructor would be deleted.
    Buffer buffer;
  };

  PerOperand<Slot> slots_;
  ElementwiseKernel::Buffers pointers_;
};

/// Runs the kernel directly on the tensors' memory, with no staging.
struct DirectCall {
  const ElementwiseKernel& kernel;
  const Constants& constants;
  int inputs, operands;

  void operator()(const LoopNest::Tile& tile) const {
    bool in_place = false;
    for (int i = 0; i < inputs; ++i) in_place |= tile[i].data == tile[inputs].data;
    kernel(TileBuffers(tile, operands).pointers(), constants, in_place);
  }
};

/// Runs the kernel through one task's staging buffers.
class StagedCall {
 public:
  /// `copies` has an entry for each operand that is staged.
  StagedCall(const DirectCall& call, bool flat, const PerOperand<std::optional<TileCopy>>& copies)
      : call_(call), flat_(flat), copies_(copies) {}

  void operator()(const LoopNest::Tile& given) {
    LoopNest::Tile tile;
    for (int i = 0; i < call_.operands; ++i) {
      tile[i] = copies_[i] ? staged(i, given[i]) : given[i];
      if (copies_[i] && i < call_.inputs) load(i, given[i], tile[i]);
      if (flat_) tile[i].columns.extent *= std::exchange(tile[i].rows.extent, 1);
    }
    call_(tile);
    for (int i = call_.inputs; i < call_.operands; ++i) {
      if (const auto& copy = copies_[i]) (*copy)(staged(i, given[i]), given[i]);
    }
  }

 private:
  OperandTile staged(int operand, const OperandTile& source) {
    return {buffers_[operand].data(),
            source.element_size,
            {source.columns.extent, 1},
            {source.rows.extent, source.columns.extent}};
  }

  void load(int operand, const OperandTile& source, const OperandTile& staged) {
    // A broadcast operand often has the same data in consecutive tiles, and is then not copied again.
    OperandTile& cached = cached_[operand];
    const bool is_cached = cached.data == source.data && cached.columns.extent == source.columns.extent &&
                           cached.rows.extent >= source.rows.extent;
    if (const auto& copy = copies_[operand]; copy && !is_cached) {
      (*copy)(source, staged);
      cached = source;
    }
  }

  const DirectCall& call_;
  bool flat_;
  const PerOperand<std::optional<TileCopy>>& copies_;
  LoopNest::Tile cached_{};
  alignas(64) PerOperand<std::array<std::byte, staging_bytes>> buffers_;
};

/// Computes the result into an L1 buffer, and copies it to memory with non-temporal stores, which avoid
/// reading the destination. This is faster only if the pieces are so small that the loads of one piece
/// overlap the stores of the previous piece.
class StreamedCall {
 public:
  static constexpr std::int64_t piece_bytes = 512;
  static constexpr std::int64_t min_row_bytes = 16 * piece_bytes;

  /// An in-place call gains nothing, because it reads the destination anyway. Most operators with one input
  /// are compute-bound, and gain nothing either.
  static bool is_worthwhile(const HostKnobs& knobs, const ElementwiseCall& call) {
    const Tensor& out = call.outputs.begin()->tensor;
    const int size = size_of(out.dtype());
    return StreamedCopy::available && call.inputs.size() > 1 && call.outputs.size() == 1 && size >= 4 &&
           out.elements() * size >= knobs.streamed_bytes() &&
           std::ranges::none_of(
               call.inputs, [&](const BroadcastOperand& input) { return input.tensor.data() == out.data(); });
  }

  explicit StreamedCall(const DirectCall& call) : call_(call) {}
  StreamedCall(const StreamedCall&) = delete;
  StreamedCall& operator=(const StreamedCall&) = delete;
  ~StreamedCall() { store_fence(); }

  void operator()(const LoopNest::Tile& tile) {
    const OperandTile& out = tile[call_.inputs];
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
    const OperandTile& out = tile[call_.inputs];
    LoopNest::Tile pieces;
    for (int i = 0; i < call_.operands; ++i) {
      pieces[i] = {piece_.data(), tile[i].element_size, {step, tile[i].columns.stride}, {1, 0}};
    }
    TileBuffers buffers(pieces, call_.operands);
    for (std::int64_t column = begin; column < end; column += step) {
      for (int i = 0; i < call_.inputs; ++i) buffers.move_to(i, tile[i].at(column, row));
      call_.kernel(buffers.pointers(), call_.constants, false);
      copy_nontemporal(piece_.data(), out.at(column, row), step * out.element_size);
    }
  }

  const DirectCall& call_;
  alignas(64) std::array<std::byte, piece_bytes> piece_;
};

[[gnu::noinline]] void launch_staged(Threads threads, const DirectCall& direct, const LoopNest& nest,
                                     const Route& route) {
  PerOperand<std::optional<TileCopy>> copies;
  for (int i = 0; i < nest.operands(); ++i) {
    if (route.staged[i]) copies[i].emplace(nest.element_sizes()[i]);
  }
  nest.for_each_tile(threads, nest.tile_of(staging_bytes / std::ranges::max(nest.element_sizes())),
                     nest.task_elements(direct.kernel.task_bytes()),
                     [&] { return StagedCall(direct, route.flat, copies); });
}

[[gnu::noinline]] void launch_nest(Threads threads, const DirectCall& direct, const ElementwiseCall& call) {
  const LoopNest nest(call.outputs, call.inputs);
  const Route route(nest);
  const std::int64_t task = nest.task_elements(direct.kernel.task_bytes());
  const std::int64_t row_bytes = nest.columns() * nest.element_sizes()[nest.inputs()];
  if (route.flat || route.staged != PerOperand<bool>{}) {
    launch_staged(threads, direct, nest, route);
  } else if (row_bytes >= StreamedCall::min_row_bytes && StreamedCall::is_worthwhile(direct.kernel, call)) {
    nest.for_each_tile(threads, nest.tile_of(task), task, [&] { return StreamedCall(direct); });
  } else {
    nest.for_each_tile(threads, nest.tile_of(task), task, [&] { return direct; });
  }
}

/// Whether the input is contiguous, and its shape matches the trailing dimensions of the output.
bool repeats_as_rows(const BroadcastOperand& input, const Tensor& out) {
  const Shape& shape = input.tensor.shape();
  if (!input.tensor.is_contiguous() || input.first_axis + shape.rank() != out.rank()) return false;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != out.shape()[input.first_axis + axis]) return false;
  }
  return true;
}

/// The fast path for a small call that is a single tile, where building a loop nest would take longer than
/// the arithmetic. Returns false if it does not apply.
bool launch_as_one_tile(const DirectCall& direct, const ElementwiseCall& call) {
  constexpr std::int64_t small = 1024;
  const Tensor& out = call.outputs.begin()->tensor;
  if (out.elements() > small) return false;
  std::int64_t columns = out.elements();
  for (const BroadcastOperand& input : call.inputs) {
    if (!repeats_as_rows(input, out)) return false;
    columns = std::min(columns, input.tensor.elements());
  }
  const std::int64_t rows = static_cast<int>(out.elements()) / static_cast<int>(columns);
  if (worth_flattening(columns, rows)) return false;

  LoopNest::Tile tile;
  OperandTile* operand_tile = tile.data();
  const auto add = [&](const BroadcastOperand& operand) {
    const Tensor& tensor = operand.tensor;
    const bool is_one_row = tensor.elements() == columns;
    *operand_tile++ = {TensorInternals::bytes(tensor),
                       size_of(tensor.dtype()),
                       {columns, 1},
                       {rows, is_one_row ? 0 : columns}};
    return tensor.is_contiguous() && (is_one_row || tensor.elements() == out.elements());
  };
  if (!std::ranges::all_of(call.inputs, add) || !std::ranges::all_of(call.outputs, add)) return false;
  direct(tile);
  return true;
}

}  // namespace

void map_elements(const Context& context, const ElementwiseKernel& kernel, const ElementwiseCall& call) {
  const std::size_t operands = call.inputs.size() + call.outputs.size();
  if (operands != kernel.operands()) {
    refuse(StatusCode::internal, "the kernel takes {} tensors, but was given {}", kernel.operands(),
           operands);
  }
  if (call.outputs.begin()->tensor.elements() == 0) return;
  const DirectCall direct{kernel, call.constants, static_cast<int>(call.inputs.size()),
                          static_cast<int>(operands)};
  if (is_gpu(context)) {
    gpu::map_elements(context, kernel, call);
  } else if (!launch_as_one_tile(direct, call)) {
    launch_nest(context, direct, call);
  }
}

}  // namespace raglan
