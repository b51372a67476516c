// Tracks the tensors that a call uses. On the CPU this only checks their device. On a GPU it also orders the
// call after their uses in other streams, and records which range checks each result depends on.
#pragma once

#include "runtime/core/context_internals.h"
#include "runtime/core/gpu_calls.h"
#include "runtime/core/tensor_internals.h"

namespace raglan {

/// A scope that must last from before a call's first use of a tensor until all its work has been enqueued.
class DeviceCall {
 public:
  explicit DeviceCall(const Context& context) : is_on_gpu_(is_gpu(context)) {
    if (is_on_gpu_) gpu::begin_call(context);
  }
  DeviceCall(const DeviceCall&) = delete;
  DeviceCall& operator=(const DeviceCall&) = delete;
  ~DeviceCall() {
    if (is_on_gpu_) gpu::end_call();
  }

 private:
  bool is_on_gpu_;
};

// These need an active `DeviceCall` on this thread. Uses of host tensors are not recorded.

inline void record_use(const Tensor& tensor, gpu::Use use) {
  if (is_gpu(tensor.device())) gpu::track_use(tensor, use);
}

inline void record_use(const TensorList& tensors, gpu::Use use) {
  for (const Tensor& tensor : tensors) record_use(tensor, use);
}

/// Refuses an input that is on another device.
void use_input(std::string_view name, const auto& tensors, const Context& context) {
  check_device(name, tensors, context);
  record_use(tensors, gpu::Use::input);
}

}  // namespace raglan
