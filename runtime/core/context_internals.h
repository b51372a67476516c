#pragma once

#include <raglan/context.h>

#include "runtime/core/internal_api.h"

namespace raglan {

struct ContextInternals {
  /// The `gpu::Queue` of a GPU context, which is also the context's default allocator.
  static Allocator& queue(const Context& context) { return *context.queue_; }

  /// Returns a CPU context unchanged. For a GPU context, returns a CPU context with the heap allocator and
  /// the same threads.
  RAGLAN_INTERNAL_API static Context host_of(const Context& context);

  /// `workspace` must outlive the result.
  static Context with_workspace(Context context, Allocator& workspace) {
    context.workspace_ = {std::shared_ptr<Allocator>(), &workspace};
    return context;
  }
};

inline bool is_gpu(Device device) { return device.kind != DeviceKind::cpu; }
inline bool is_gpu(const Context& context) { return is_gpu(context.device()); }

/// Refuses a device that cannot exist, and a GPU if the program does not link the GPU code.
void check_device_is_linked(Device device);

}  // namespace raglan
