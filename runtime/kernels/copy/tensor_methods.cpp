// The methods of `Tensor` that need a kernel.
#include "runtime/core/device_call.h"
#include "runtime/core/outputs.h"
#include "runtime/core/refuse.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/copy/transfer.h"

namespace raglan {
namespace {

/// Runs `body`. If `source` is on the context's GPU, this first waits for the stream, so that the host can
/// read it.
template <class Body>
auto after_work_on(const Tensor& source, const Context& context, const char* subject, Body body) noexcept
    -> decltype(guarded(subject, body)) try {
  const bool waits = is_gpu(source.device()) && source.device() == context.device();
  Status waited = waits ? gpu::synchronize(context, gpu::CheckScope::this_thread) : Status();
  if (!waited.ok()) return waited;
  return guarded(subject, body);
} catch (...) {
  return current_failure(subject);
}

Tensor moved(const Context& context, const Tensor& tensor, const Context& destination) {
  if (tensor.device() == destination.device()) return tensor;
  check_reachable("the tensor", tensor, context);
  const DeviceCall call(context);
  record_use(tensor, gpu::Use::input);
  Tensor copy = TensorInternals::allocate(destination, tensor.spec());
  transfer(context, tensor, copy);
  return copy;
}

}  // namespace

Result<Tensor> Tensor::clone(const Context& context) const noexcept {
  return guarded("Tensor::clone", [&] {
    const DeviceCall call(context);
    use_input("the tensor", *this, context);
    Tensor copy = contiguous_copy(context, context.allocator(), *this);
    record_use(copy, gpu::Use::new_output);
    return copy;
  });
}

Result<Tensor> Tensor::to_device(const Context& context) const noexcept {
  return guarded("Tensor::to_device", [&] { return moved(context, *this, context); });
}

Result<Tensor> Tensor::to_host(const Context& context) const noexcept {
  return after_work_on(*this, context, "Tensor::to_host",
                       [&] { return moved(context, *this, ContextInternals::host_of(context)); });
}

Status Tensor::copy_from(const Tensor& source, const Context& context) const noexcept {
  const auto copy = [&] {
    check_reachable("the tensor", *this, context);
    check_reachable("source", source, context);
    check_output("the tensor", *this, source.spec());
    check_no_overlap("the tensor", *this, "source", source);
    const DeviceCall call(context);
    record_use(source, gpu::Use::input);
    record_use(*this, gpu::Use::given_output);
    transfer(context, source, *this);
  };
  return is_gpu(device_) ? guarded("Tensor::copy_from", copy)
                         : after_work_on(source, context, "Tensor::copy_from", copy);
}

}  // namespace raglan
