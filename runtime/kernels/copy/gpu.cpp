#include <cstdlib>

#include "generators/kernels/copy/constants.h"
#include "kernels/copy.h"
#include "kernels/fill_words.h"
#include "runtime/device/boxes.h"
#include "runtime/device/launcher.h"
#include "runtime/kernels/copy/copy.h"

namespace raglan::gpu {

namespace {

bool transposes(const Box& box) {
  const Loop& columns = box.loops[0];
  const Loop& rows = box.loops[1];
  return columns.strides[1] == 1 && std::abs(columns.strides[0]) > 1 && rows.strides[0] == 1 &&
         std::min(columns.extent, rows.extent) >= gpu_transposed_block;
}

}  // namespace

void copy_elements(const Context& context, const Tensor& from, const Tensor& to) {
  const int size = size_of(to.dtype());
  if (from.is_contiguous() && to.is_contiguous() && from.elements() == to.elements()) {
    const Queue& queue = Queue::of(context);
    queue.driver.copy(queue.stream, TensorInternals::bytes(to), from.data(), to.elements() * size);
    return;
  }
  const Launcher launch(context);
  for_each_box(LoopNest({to}, {BroadcastOperand::at_end(from, to.rank())}), [&](const Box& box) {
    launch(kernels::copy(size, transposes(box) ? CopyOrder::transposing : CopyOrder::along_rows).gpu,
           {.x = BoxOperand(box, 0), .out = BoxOperand(box, 1)});
  });
}

void fill_elements(const Context& context, std::uint64_t bits, const Tensor& to) {
  const Launcher launch(context);
  for_each_box(LoopNest({to}, {}), [&](const Box& box) {
    launch(kernels::fill_words(size_of(to.dtype())), {.bits = bits, .out = BoxOperand(box, 0)});
  });
}

}  // namespace raglan::gpu
