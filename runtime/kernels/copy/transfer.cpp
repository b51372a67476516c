// Only contiguous bytes are copied between the host and a device. A strided tensor goes through a contiguous
// temporary copy on its own side.
#include "runtime/kernels/copy/transfer.h"

#include "runtime/core/context_internals.h"
#include "runtime/core/gpu_calls.h"
#include "runtime/core/refuse.h"
#include "runtime/kernels/copy/contiguous.h"

namespace raglan {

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
  const ContiguousInput contiguous(source, from);
  const bool is_direct = to.is_contiguous() && to.elements() == from.elements();
  const Tensor destination = is_direct ? to : TensorInternals::allocate_scratch(target, from.spec());
  (is_gpu(target) ? gpu::upload : gpu::download)(context, TensorInternals::bytes(destination),
                                                 contiguous.get()->data(),
                                                 from.elements() * size_of(from.dtype()));
  if (!is_direct) copy_elements(target, destination, to);
}

}  // namespace raglan
