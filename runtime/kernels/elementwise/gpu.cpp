#include <optional>

#include "runtime/device/boxes.h"
#include "runtime/device/launcher.h"
#include "runtime/kernels/elementwise/elementwise.h"

namespace raglan::gpu {

void map_elements(const Context& context, const ElementwiseKernel& kernel, const ElementwiseCall& call) {
  const Launcher launcher(context, call.error_flag);
  const LoopNest nest(call.outputs, call.inputs);
  for_each_box(nest, [&](const Box& box) {
    std::array<std::optional<BoxOperand>, LoopNest::max_operands> operands;
    ElementwiseKernel::Buffers buffers;
    for (int i = 0; i < nest.operands(); ++i) buffers[i] = operands[i].emplace(box, i);
    launcher.run([&](Launch* launch) { kernel.enqueue(launch, buffers, call.constants); });
  });
}

}  // namespace raglan::gpu
