#pragma once

#include <raglan/tensor.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace raglan::gradients {

/// Only a float tensor has a gradient.
inline bool holds_floats(const Tensor& tensor) { return is_float(tensor.dtype()); }
inline bool holds_floats(const TensorList& tensors) {
  return std::ranges::all_of(tensors, [](const Tensor& tensor) { return holds_floats(tensor); });
}

/// A result of a backward pass, which the caller may or may not want. It is held here until nothing can fail
/// any more.
template <class T>
class Wanted {
 public:
  explicit Wanted(T* destination) : destination_(destination) {}

  explicit operator bool() const { return destination_ != nullptr; }
  Wanted& operator=(T result) {
    if (destination_ != nullptr) value = std::move(result);
    return *this;
  }

  /// Moves the result out, or gives an empty one if none was assigned.
  T take() { return std::move(value).value_or(T()); }

  void hand_over() noexcept {
    if (value) *destination_ = *std::move(value);
  }

  std::optional<T> value;

 private:
  T* destination_;
};

}  // namespace raglan::gradients
