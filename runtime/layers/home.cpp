#include "runtime/layers/home.h"

#include "runtime/core/device_call.h"
#include "runtime/core/element.h"
#include "runtime/core/refuse.h"
#include "runtime/launch/transfer.h"
#include "runtime/launch/widened.h"

namespace raglan {

Context Home::context_for(const Context& context) const {
  if (context.device() != device) {
    refuse(StatusCode::invalid_argument, "the layer is on {}, but the context is on {}", device,
           context.device());
  }
  // A GPU's stream keeps freed memory itself.
  if (is_gpu(device) || context.workspace() != context.allocator()) return context;
  return ContextInternals::with_workspace(context, recycler_);
}

Tensor ready_to_pack(const Context& context, std::string_view name, const Tensor& weight) {
  check_reachable(name, weight, context);
  const DeviceCall call(context);
  record_use(weight, gpu::Use::input);
  if (is_gpu(weight.device())) gpu::require_valid(context, weight);
  Tensor here = named(name, weight.to_device(context));
  if (here.is_contiguous() && here.dtype() == computed_in(here.dtype())) return here;
  Tensor wide = TensorInternals::allocate_scratch(context, {computed_in(here.dtype()), here.shape()});
  convert_floats(context, here, wide);
  return wide;
}

}  // namespace raglan
