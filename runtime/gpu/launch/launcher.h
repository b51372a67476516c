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
    run([&](Launch* launch) { kernel.entry(launch, kernel.variant, arguments...); });
  }

  void run(const auto& enqueue) const {
    Launch launch{queue_, gate_};
    enqueue(&launch);
    if (launch.failure) std::rethrow_exception(launch.failure);
  }

 private:
  Queue& queue_;
  const void* gate_;
};

}  // namespace raglan::gpu
