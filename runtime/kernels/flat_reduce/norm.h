#pragma once

#include <raglan/tensor.h>

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

/// The norm and the factor stay on the device, so that the host need not wait for them.
[[gnu::weak]] void clip_by_norm(const Context& context, const Tensor& x, double max_norm, const Tensor& out);

}  // namespace raglan::gpu
