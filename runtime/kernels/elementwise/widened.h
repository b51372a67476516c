// GEMMs and recurrent layers need contiguous `float32` or `float64` tensors. Any other tensor is replaced by
// a temporary copy in the workspace, so with `float16` and `bfloat16` only the final results are rounded.
#pragma once

#include "runtime/core/memory.h"
#include "runtime/dispatch/range_check.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// Copies between tensors of the same dtype, or converts between a 16-bit float dtype and `float32`.
void convert_floats(const Context& context, const Tensor& from, const Tensor& to,
                    const ErrorFlag& error_flag = {});

class Widened {
 public:
  [[nodiscard]] const Tensor& tensor() const { return tensor_; }
  // `get` and `data` return null if no tensor was given.
  [[nodiscard]] const Tensor* get() const { return is_given_ ? &tensor_ : nullptr; }
  [[nodiscard]] std::byte* data() const { return TensorInternals::bytes(tensor_); }
  [[nodiscard]] Rows rows() const { return Rows::of(tensor_); }

 protected:
  Widened(const Context& context, const Tensor* given);

  bool is_given_;
  const Tensor* replaced_;  ///< The given tensor, or null if it needs no temporary copy.
  Block memory_;
  Tensor tensor_;
};

class WideInput : public Widened {
 public:
  WideInput(const Context& context, const Tensor* given);
  WideInput(const Context& context, const Tensor& given) : WideInput(context, &given) {}
  WideInput(const Context& context, const std::optional<Tensor>& given)
      : WideInput(context, given ? &*given : nullptr) {}
};

class WideOutput : public Widened {
 public:
  WideOutput(const Context& context, const Tensor* given) : Widened(context, given) {}

  /// On a GPU, a tensor of 16-bit floats keeps its elements if `error_flag` is set.
  void write_back(const Context& context, const ErrorFlag& error_flag = {}) const;
};

}  // namespace raglan
