#include "runtime/kernels/copy/copy.h"

#include <algorithm>
#include <cstdlib>

#include "generators/kernels/copy/constants.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/refuse.h"

namespace raglan {

TileCopy::TileCopy(int element_size)
    : along_rows_(kernels::copy(element_size, CopyOrder::along_rows)),
      transposing_(kernels::copy(element_size, CopyOrder::transposing)) {}

void TileCopy::operator()(const OperandTile& from, const OperandTile& to) const {
  const bool transposes = to.columns.stride == 1 && from.rows.stride == 1 &&
                          std::abs(from.columns.stride) > 1 &&
                          std::min(to.columns.extent, to.rows.extent) >= transposed_block;
  (transposes ? transposing_ : along_rows_)({.x = from.buffer(), .out = to.buffer()});
}

void copy_elements(const Context& context, const Tensor& from, const Tensor& to) {
  if (to.elements() == 0) return;
  if (is_gpu(context)) {
    gpu::copy_elements(context, from, to);
    return;
  }
  const TileCopy copy(size_of(to.dtype()));
  const LoopNest nest({to}, {BroadcastOperand::at_end(from, to.rank())});
  const std::int64_t task = nest.task_elements(copy.task_bytes());
  nest.for_each_tile(context, nest.tile_of(task), task,
                     [&] { return [&](const LoopNest::Tile& tile) { copy(tile[0], tile[1]); }; });
}

void fill_elements(const Context& context, std::uint64_t bits, const Tensor& to) {
  if (!is_gpu(context)) {
    copy_elements(context, TensorInternals::borrow(&bits, {.dtype = to.dtype()}), to);
  } else if (to.elements() > 0) {
    gpu::fill_elements(context, bits, to);
  }
}

Tensor contiguous_copy(const Context& context, const std::shared_ptr<Allocator>& allocator,
                       const Tensor& tensor) {
  Tensor copy = TensorInternals::allocate(context, allocator, tensor.spec());
  copy_elements(context, tensor, copy);
  return copy;
}

}  // namespace raglan
