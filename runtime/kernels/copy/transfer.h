#pragma once

#include <raglan/tensor.h>

namespace raglan {

/// Refuses a tensor that is neither on the host nor on the context's device.
void check_reachable(std::string_view name, const Tensor& tensor, const Context& context);

/// Like `copy_elements`, but each tensor may be either on the host or on the context's device.
void transfer(const Context& context, const Tensor& from, const Tensor& to);

}  // namespace raglan
