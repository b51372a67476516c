#include "runtime/launch/copy.h"

#include "kernels/copy.h"
#include "runtime/core/refuse.h"
#include "runtime/launch/loop_nest.h"

namespace raglan {

void copy_elements(Threads threads, const Tensor& from, const Tensor& to) {
  if (to.elements() == 0) return;
  const auto copy = kernels::copy(size_of(to.dtype()));
  const LoopNest nest(to, {Aligned::at_end(from, to.rank())});
  const std::int64_t task = nest.task_elements(copy.task_bytes);
  nest.for_each_tile(threads, nest.tile_of(task), task, [&] {
    return [&](const LoopNest::Tile& tile) { copy(tile[1].buffer(), tile[0].buffer()); };
  });
}

void fill_elements(Threads threads, std::uint64_t bits, const Tensor& to) {
  copy_elements(threads, TensorInternals::borrow(&bits, {.dtype = to.dtype()}), to);
}

Tensor contiguous_copy(Threads threads, const std::shared_ptr<Allocator>& allocator, const Tensor& tensor) {
  Tensor copy = TensorInternals::allocate(allocator, tensor.spec());
  copy_elements(threads, tensor, copy);
  return copy;
}

Result<Tensor> Tensor::clone(const Context& context) const noexcept {
  return guarded("Tensor::clone", [&] { return contiguous_copy(context, context.allocator(), *this); });
}

}  // namespace raglan
