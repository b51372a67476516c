// Guards views of memory that its owner can move, as PyTorch does in `resize_` and `share_memory_`.
#pragma once

#include "bindings/python/convert.h"

namespace raglan::python {

/// Returns an owner of `memory` that also holds `storage`, the Python `StorageGuard` that detects a move.
std::shared_ptr<const void> with_storage(std::shared_ptr<const void> memory, nb::handle storage);

/// Refuses a tensor whose memory has been moved since it was viewed.
void check_storage(std::string_view name, const Tensor& tensor);
/// Stops the owner from resizing the memory, where PyTorch allows that. Use it if a view outlives the call.
void make_non_resizable(const Tensor& tensor);

}  // namespace raglan::python
