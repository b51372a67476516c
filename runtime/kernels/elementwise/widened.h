// Products and recurrent layers take contiguous `float32` or `float64`. Any other tensor has a stand-in in
// the workspace, so `float16` and `bfloat16` are rounded only as results.
#pragma once

#include "runtime/core/memory.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// Copies within a dtype, or between a half and `float32`.
void convert_floats(const Context& context, const Tensor& from, const Tensor& to);

class Widened {
 public:
  [[nodiscard]] const Tensor& tensor() const { return tensor_; }
  // These two are null if there is no tensor.
  [[nodiscard]] const Tensor* get() const { return is_given_ ? &tensor_ : nullptr; }
  [[nodiscard]] std::byte* data() const { return TensorInternals::bytes(tensor_); }
  [[nodiscard]] Rows rows() const { return Rows::of(tensor_); }

 protected:
  Widened(const Context& context, const Tensor* given);

  bool is_given_;
  const Tensor* replaced_;  ///< Null if it needs no stand-in.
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

  void write_back(const Context& context) const;
};

}  // namespace raglan
