#pragma once

#include <raglan/tensor.h>

#include "runtime/launch/parallel.h"

namespace raglan {

/// Copies between any strides. `from` is broadcast to the shape of `to`, and does not overlap it.
void copy_elements(Threads threads, const Tensor& from, const Tensor& to);

/// `bits` is the element as stored.
void fill_elements(Threads threads, std::uint64_t bits, const Tensor& to);

/// A contiguous copy, in memory from `allocator`.
Tensor contiguous_copy(Threads threads, const std::shared_ptr<Allocator>& allocator, const Tensor& tensor);

}  // namespace raglan
