#pragma once

#include <raglan/scalar.h>
#include <raglan/tensor.h>

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace raglan {
namespace init {

/// The implementation of one type of initializer. A program links the code of only the types that it names.
struct Kind;

}  // namespace init

/// Holds any initializer from `raglan::init`, such as `init::Xavier{}`. It is immutable, and copies share the
/// value.
class RAGLAN_API Initializer {
 public:
  template <class T>
    requires std::same_as<decltype(T::kind), const init::Kind>
  Initializer(T value) : kind_(&T::kind), value_(std::make_shared<const T>(std::move(value))) {}

  // A move is a copy, so that no initializer is ever empty.
  Initializer(const Initializer&) = default;
  Initializer& operator=(const Initializer&) = default;

  /// The name of the initializer's type, such as "xavier".
  [[nodiscard]] std::string_view name() const noexcept;

  /// The value, or null if it is of another type.
  template <class T>
  [[nodiscard]] const T* get_if() const noexcept {
    return kind_ == &T::kind ? static_cast<const T*>(value_.get()) : nullptr;
  }

 private:
  friend struct init::Kind;
  const init::Kind* kind_;
  std::shared_ptr<const void> value_;
};

namespace init {

/// Nested lists of numbers, which have no dtype until they are used.
struct Numbers {
  std::vector<std::int64_t> shape;
  std::vector<Scalar> values;  ///< In row-major order.
};

using ConstantValue = std::variant<std::monostate, Scalar, Tensor, Numbers>;

struct FillOptions {
  /// A random element depends only on this seed and on the element's index.
  std::uint64_t seed = 0;
  /// The parameter's name, which turns on the suffix rule of `initialize`.
  std::optional<std::string> name{};
};

/// Fills `tensor` as `initialize` would, using the tensor's own dtype and shape. The tensor keeps its LoD.
RAGLAN_API Status fill(Tensor& tensor, const Initializer& initializer, const FillOptions& options = {},
                       const Context& context = Context::shared()) noexcept;

/// A user-defined initializer. It can be used wherever a built-in one can, for example inside `Mixed`.
struct RAGLAN_API Custom {
  /// Fills `tensor`, which is contiguous, of any dtype, and on the context's device. If this function fails
  /// or throws, the call fails and the caller's tensor is left unchanged.
  std::function<Status(Tensor& tensor, const FillOptions& options, const Context& context)> fill;

  static const Kind kind;
};

}  // namespace init
}  // namespace raglan
