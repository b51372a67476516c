#include "runtime/device/launcher.h"

#include "runtime/dispatch/launch.h"

using raglan::gpu::Launch;

void raglan::gpu::with_launch(const Context& context, const ErrorFlag& error_flag,
                              const std::function<void(Launch*)>& enqueue) {
  Launcher(context, error_flag).run(enqueue);
}

// The generated launch code in each kernel's object file calls these two functions.

extern "C" const void* raglankernel_error_flag(const Launch* launch) { return launch->error_flag; }

extern "C" int raglankernel_launch(Launch* launch, const char* name, const char* ptx, const char* opencl_c,
                                   const char* layout, const std::uint64_t* arguments, int blocks, int x,
                                   int y, int z, int shared_bytes) noexcept try {
  if (blocks != 0 && !launch->failure) {
    launch->queue.driver.launch(launch->queue.stream,
                                {name, ptx, opencl_c, layout, arguments, blocks, {x, y, z}, shared_bytes});
  }
  return 0;
} catch (const raglan::Error& error) {
  // Loading a kernel can run out of memory after earlier kernels have written. `out_of_memory` promises
  // untouched outputs, so the code is always `device_error`.
  launch->failure =
      std::make_exception_ptr(raglan::Error({raglan::StatusCode::device_error, error.status().message()}));
  return 0;
} catch (...) {
  launch->failure = std::current_exception();
  return 0;
}
