#pragma once

#include <raglan/tensor.h>

#include "runtime/dispatch/range_check.h"

namespace raglan {

/// Refuses an `int32` or `int64` tensor that has an element in the invalid range of `check`, and reports the
/// first such element. A GPU sets the returned error flag instead, and the refusal comes from
/// `Context::synchronize`.
[[nodiscard]] ErrorFlag check_range(const Context& context, const Tensor& integers, const RangeCheck& check);

}  // namespace raglan

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

[[gnu::weak]] ErrorFlag check_range(const Context& context, const Tensor& contiguous,
                                    const RangeCheck& check);

}  // namespace raglan::gpu
