// Memory that its owner can move, as PyTorch does in `resize_` and `share_memory_`.
#pragma once

#include "bindings/python/convert.h"

namespace raglan::python {

/// `memory`, with the `raglan._torch.Storage` that watches over it.
std::shared_ptr<const void> with_storage(std::shared_ptr<const void> memory, nb::handle storage);

/// Refuses a tensor whose memory has been moved since it was viewed.
void check_storage(std::string_view name, const Tensor& tensor);
/// For a view that outlives the call: forbids the owner to resize the memory, where it can be forbidden.
void forbid_resize(const Tensor& tensor);

}  // namespace raglan::python
