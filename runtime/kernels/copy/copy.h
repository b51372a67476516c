#pragma once

#include <raglan/tensor.h>

#include "kernels/copy.h"
#include "runtime/dispatch/loop_nest.h"

namespace raglan {

/// Copies one tile, with the kernel that suits its strides.
class TileCopy {
 public:
  explicit TileCopy(int element_size);

  void operator()(const OperandTile& from, const OperandTile& to) const;
  [[nodiscard]] std::int64_t task_bytes() const { return along_rows_.task_bytes(); }

 private:
  Kernel<kernels::CopyArgs> along_rows_, transposing_;
};

/// Copies between any strides. `from` is broadcast to the shape of `to`, and does not overlap it.
void copy_elements(const Context& context, const Tensor& from, const Tensor& to);

/// Sets every element of `to` to the bit pattern `bits`.
void fill_elements(const Context& context, std::uint64_t bits, const Tensor& to);

/// A contiguous copy, in memory from `allocator`.
Tensor contiguous_copy(const Context& context, const std::shared_ptr<Allocator>& allocator,
                       const Tensor& tensor);

}  // namespace raglan

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

[[gnu::weak]] void copy_elements(const Context& context, const Tensor& from, const Tensor& to);
[[gnu::weak]] void fill_elements(const Context& context, std::uint64_t bits, const Tensor& to);

}  // namespace raglan::gpu
