#pragma once

#include <raglan/tensor.h>

#include "runtime/dispatch/range_check.h"

namespace raglan {

/// Refuses the first forbidden element of an `int32` or `int64` tensor. A GPU closes the gate instead, and
/// the refusal comes from `Context::synchronize`.
[[nodiscard]] ErrorFlag check_range(const Context& context, const Tensor& integers, const RangeCheck& check);

}  // namespace raglan

namespace raglan::gpu {

[[gnu::weak]] ErrorFlag check_range(const Context& context, const Tensor& contiguous,
                                    const RangeCheck& check);

}  // namespace raglan::gpu
