#pragma once

#include <raglan/context.h>

namespace raglan {

struct ContextInternals {
  /// The `gpu::Queue` of a GPU's context, which is also its default allocator.
  static Allocator& queue(const Context& context) { return *context.queue_; }

  /// The context itself on the CPU. For a GPU's, the heap and the same threads.
  static Context host_of(const Context& context);

  /// `workspace` outlives the result.
  static Context with_workspace(Context context, Allocator& workspace) {
    context.workspace_ = {std::shared_ptr<Allocator>(), &workspace};
    return context;
  }
};

inline bool is_gpu(Device device) { return device.kind != DeviceKind::cpu; }
inline bool is_gpu(const Context& context) { return is_gpu(context.device()); }

/// Refuses a device that cannot exist, and a GPU in a program that lacks its code.
void check_device_is_linked(Device device);

}  // namespace raglan
