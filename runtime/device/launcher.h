#pragma once

#include <exception>
#include <type_traits>

#include "runtime/core/memory.h"
#include "runtime/device/queue.h"
#include "runtime/dispatch/range_check.h"
#include "runtime/dispatch/rows.h"

namespace raglan::gpu {

/// The state that a kernel's generated launch code passes back to the runtime. Exceptions cannot propagate
/// through that code, so they are stored in `failure`.
struct Launch {
  Queue& queue;
  const void* error_flag;
  std::exception_ptr failure{};
};

/// Runs kernels in a context's stream. A kernel does nothing if the error flag is set when it starts.
class Launcher {
 public:
  explicit Launcher(const Context& context, const ErrorFlag& error_flag = {})
      : queue_(Queue::of(context)), error_flag_(error_flag.get()) {}

  template <class Args>
  void operator()(Kernel<Args> kernel, const std::type_identity_t<Args>& args) const {
    run([&](Launch* launch) { kernel.enqueue(launch, args); });
  }

  void run(const auto& enqueue) const {
    Launch launch{queue_, error_flag_};
    enqueue(&launch);
    if (launch.failure) std::rethrow_exception(launch.failure);
  }

 private:
  Queue& queue_;
  const void* error_flag_;
};

/// Rows in the context's workspace.
struct ScratchRows {
  ScratchRows(const Context& context, DType dtype, std::int64_t count, std::int64_t width)
      : memory(context, count * width * size_of(dtype)), rows{memory.data(), dtype, count, width} {}

  Scratch<std::byte> memory;
  Rows rows;
};

/// Calls `visit(panel)` on panels of at most 2^30 columns, so that a width rounded up to whole thread blocks
/// still fits in 32 bits.
void for_each_panel(std::int64_t width, const auto& visit) {
  constexpr std::int64_t most = std::int64_t{1} << 30;
  for (std::int64_t first = 0; first < width; first += most) {
    visit(Panel{first, std::min(most, width - first)});
  }
}

}  // namespace raglan::gpu
