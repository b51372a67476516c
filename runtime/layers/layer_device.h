// The device that a prepared layer is on, and the scratch memory that the layer caches there between calls.
#pragma once

#include <raglan/tensor.h>

#include "runtime/core/block_cache.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/gpu_calls.h"

namespace raglan {

class LayerDevice {
 public:
  explicit LayerDevice(const Context& context)
      : device(context.device()), stream_(context.stream()), block_cache_(context.allocator()) {}

  /// Returns the context in which to run a call, which may use the layer's cache as its workspace. Refuses a
  /// context on another device.
  [[nodiscard]] Context context_for(const Context& context) const;

  /// The layer's own stream reuses freed memory immediately. So after a call on another stream, this keeps
  /// the layer alive until that stream's work has finished.
  void keep_alive_for(const Context& context, const auto& layer) const {
    if (context.stream() != stream_) gpu::release_after_stream(context, layer.shared_from_this());
  }

  const Device device;

 private:
  const void* stream_;
  mutable BlockCache block_cache_;
};

/// Waits until the weights are packed, because the first call may be on another stream, which would not wait
/// for this one.
inline void finish_packing(const Context& context) {
  if (is_gpu(context)) gpu::wait(context);
}

/// Returns `weight` in the form that packing needs: contiguous, on the context's device, and in its compute
/// dtype.
Tensor ready_to_pack(const Context& context, std::string_view name, const Tensor& weight);

}  // namespace raglan
