// Only contiguous bytes cross between the host and a device. Each side packs or spreads them for itself.
#include "runtime/launch/transfer.h"

#include "runtime/core/context_internals.h"
#include "runtime/core/refuse.h"
#include "runtime/entry/outputs.h"
#include "runtime/gpu/calls.h"
#include "runtime/launch/packed.h"

namespace raglan {
namespace {

/// Runs `body` once the work that writes `source` is done, if it must be for the host to read it.
template <class Body>
auto after_work_on(const Tensor& source, const Context& context, const char* subject, Body body) noexcept
    -> decltype(guarded(subject, body)) try {
  const bool waits = is_gpu(source.device()) && source.device() == context.device();
  Status waited = waits ? gpu::synchronize(context, gpu::Whose::this_thread) : Status();
  if (!waited.ok()) return waited;
  return guarded(subject, body);
} catch (...) {
  return current_failure(subject);
}

Tensor moved(const Context& context, const Tensor& tensor, const Context& destination) {
  if (tensor.device() == destination.device()) return tensor;
  check_reachable("the tensor", tensor, context);
  Tensor copy = TensorInternals::allocate(destination, tensor.spec());
  transfer(context, tensor, copy);
  return copy;
}

}  // namespace

void check_reachable(std::string_view name, const Tensor& tensor, const Context& context) {
  if (is_gpu(tensor.device()) && tensor.device() != context.device()) {
    refuse(StatusCode::invalid_argument, "{} is on device {}, but the context is on {}", name,
           tensor.device(), context.device());
  }
}

void transfer(const Context& context, const Tensor& from, const Tensor& to) {
  const Context host = ContextInternals::host_of(context);
  const Context& source = is_gpu(from.device()) ? context : host;
  const Context& target = is_gpu(to.device()) ? context : host;
  if (from.device() == to.device() || to.elements() == 0) {
    copy_elements(target, from, to);
    return;
  }
  const PackedInput packed(source, from);
  const bool is_direct = to.is_contiguous() && to.elements() == from.elements();
  const Tensor landing = is_direct ? to : TensorInternals::allocate_scratch(target, from.spec());
  (is_gpu(target) ? gpu::upload : gpu::download)(context, TensorInternals::bytes(landing),
                                                 packed.get()->data(),
                                                 from.elements() * size_of(from.dtype()));
  if (!is_direct) copy_elements(target, landing, to);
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
    check_apart("the tensor", *this, "source", source);
    transfer(context, source, *this);
  };
  return is_gpu(device_) ? guarded("Tensor::copy_from", copy)
                         : after_work_on(source, context, "Tensor::copy_from", copy);
}

}  // namespace raglan
