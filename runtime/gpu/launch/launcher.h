#pragma once

#include <exception>
#include <type_traits>

#include "runtime/gpu/queue.h"
#include "runtime/launch/forbidden.h"
#include "runtime/launch/rows.h"

namespace raglan::gpu {

/// What a kernel's launcher is given, and hands back to the runtime. No exception can pass through it.
struct Launch {
  Queue& queue;
  const void* gate;
  std::exception_ptr failure{};
};

/// Runs kernels in a context's stream. If the gate has been closed by then, they do nothing.
class Launcher {
 public:
  explicit Launcher(const Context& context, const Gate& gate = {})
      : queue_(Queue::of(context)), gate_(gate.get()) {}

  template <class... Parameters>
  void operator()(Kernel<Parameters...> kernel, std::type_identity_t<Parameters>... arguments) const {
    Launch launch{queue_, gate_};
    kernel.entry(&launch, kernel.variant, arguments...);
    if (launch.failure) std::rethrow_exception(launch.failure);
  }

 private:
  Queue& queue_;
  const void* gate_;
};

/// A launch counts its threads in 32 bits. This covers `rows` with calls of `visit(begin, end)` that do.
void for_each_slab(Rows rows, const auto& visit) {
  if (rows.empty()) return;
  const std::int64_t most = std::max<std::int64_t>(1, (std::int64_t{1} << 30) / rows.width);
  for (std::int64_t begin = 0; begin < rows.count; begin += most) {
    visit(begin, std::min(begin + most, rows.count));
  }
}

}  // namespace raglan::gpu
