// Operators that work on rows need contiguous tensors. These classes replace a strided tensor with a
// temporary copy in the workspace.
#pragma once

#include <algorithm>
#include <optional>

#include "runtime/core/context_internals.h"
#include "runtime/core/tensor_internals.h"
#include "runtime/kernels/copy/copy.h"

namespace raglan {

/// Holds a tensor, an optional tensor or a list, with each non-contiguous tensor replaced by
/// `make_temporary(tensor)`.
template <class Value>
class Contiguous {
 public:
  /// Null for an output that was not asked for.
  [[nodiscard]] const Value* get() const { return substitute_ ? &*substitute_ : given_; }

 protected:
  Contiguous(const Value* given, const auto& make_temporary) : given_(given) {
    const auto is_contiguous = [](const Tensor& tensor) { return tensor.is_contiguous(); };
    if (given == nullptr || std::ranges::all_of(tensors(*given), is_contiguous)) return;
    for (Tensor& tensor : tensors(substitute_.emplace(*given))) {
      if (!tensor.is_contiguous()) tensor = make_temporary(tensor);
    }
  }

  template <class Held>
  static auto tensors(Held& held) {
    if constexpr (std::is_same_v<Value, Tensor>) {
      return std::span(&held, 1);
    } else if constexpr (std::is_same_v<Value, std::optional<Tensor>>) {
      return std::span(held ? &*held : nullptr, held ? 1 : 0);
    } else {
      return std::span(held);
    }
  }

  const Value* given_;
  std::optional<Value> substitute_;
};

template <class Value>
class ContiguousInput : public Contiguous<Value> {
 public:
  ContiguousInput(const Context& context, const Value& given)
      : Contiguous<Value>(&given, [&](const Tensor& tensor) {
          return contiguous_copy(context, context.workspace(), tensor);
        }) {}
};

template <class Value>
class ContiguousOutput : public Contiguous<Value> {
 public:
  ContiguousOutput(const Context& context, const Value* given)
      : Contiguous<Value>(given, [&](const Tensor& tensor) {
          // On a GPU the temporary starts as a copy of the output, because it is written back even if a
          // failed range check stopped the kernel from writing it.
          return is_gpu(context) ? contiguous_copy(context, context.workspace(), tensor)
                                 : TensorInternals::allocate_scratch(context, tensor.spec());
        }) {}

  void write_back(const Context& context) const {
    if (!this->substitute_) return;
    const auto written = this->tensors(*this->substitute_);
    const auto wanted = this->tensors(*this->given_);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (!wanted[i].is_contiguous()) copy_elements(context, written[i], wanted[i]);
    }
  }
};

}  // namespace raglan
