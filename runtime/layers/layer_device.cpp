#include "runtime/layers/layer_device.h"

#include "runtime/core/device_call.h"
#include "runtime/core/element.h"
#include "runtime/core/refuse.h"
#include "runtime/kernels/copy/transfer.h"
#include "runtime/kernels/elementwise/widened.h"

namespace raglan {

Context LayerDevice::context_for(const Context& context) const {
  if (context.device() != device) {
    refuse(StatusCode::invalid_argument, "the layer is on {}, but the context is on {}", device,
           context.device());
  }
  // A GPU's stream already caches freed memory.
  if (is_gpu(device) || context.workspace() != context.allocator()) return context;
  return ContextInternals::with_workspace(context, block_cache_);
}

Tensor ready_to_pack(const Context& context, std::string_view name, const Tensor& weight) {
  check_reachable(name, weight, context);
  const DeviceCall call(context);
  record_use(weight, gpu::Use::input);
  if (is_gpu(weight.device())) gpu::require_valid(context, weight);
  Tensor here = named(name, weight.to_device(context));
  if (here.is_contiguous() && here.dtype() == compute_dtype(here.dtype())) return here;
  Tensor wide = TensorInternals::allocate_scratch(context, {compute_dtype(here.dtype()), here.shape()});
  convert_floats(context, here, wide);
  return wide;
}

}  // namespace raglan
