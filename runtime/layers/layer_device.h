// Where a prepared layer lives, and the scratch memory that it keeps there between calls.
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

  /// What a call with `context` runs in. It refuses another device.
  [[nodiscard]] Context context_for(const Context& context) const;

  /// Freed memory is used again at once in the layer's own stream. So after a call in another, the layer is
  /// kept until that work is done.
  void outlast_work(const Context& context, const auto& layer) const {
    if (context.stream() != stream_) gpu::drop_later(context, layer.shared_from_this());
  }

  const Device device;

 private:
  const void* stream_;
  mutable BlockCache block_cache_;
};

/// The first call may come in another stream, which would not wait for this one.
inline void finish_packing(const Context& context) {
  if (is_gpu(context)) gpu::wait(context);
}

/// A weight as packing reads it: contiguous, on the context's device, and in the dtype that it is computed
/// in.
Tensor ready_to_pack(const Context& context, std::string_view name, const Tensor& weight);

}  // namespace raglan
