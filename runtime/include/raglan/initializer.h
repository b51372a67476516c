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

/// The code behind one type of initializer. A program links only that of the types which it names.
struct Kind;

}  // namespace init

/// Any of the values in `raglan::init`, such as `init::Xavier{}`. It never changes, and copies share it.
class RAGLAN_API Initializer {
 public:
  template <class T>
    requires std::same_as<decltype(T::kind), const init::Kind>
  Initializer(T value) : kind_(&T::kind), value_(std::make_shared<const T>(std::move(value))) {}

  // Moving copies, so that none is ever empty.
  Initializer(const Initializer&) = default;
  Initializer& operator=(const Initializer&) = default;

  /// Such as "xavier".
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
  /// Random values depend on this and on their index alone.
  std::uint64_t seed = 0;
  /// The parameter's name, which turns on the suffix rule of `initialize`.
  std::optional<std::string> name{};
};

/// `initialize` with the tensor's own dtype and shape. The tensor keeps its LoD.
RAGLAN_API Status fill(Tensor& tensor, const Initializer& initializer, const FillOptions& options = {},
                       const Context& context = Context::shared()) noexcept;

/// An initializer of your own. It may stand wherever the others do, as inside `Mixed`.
struct RAGLAN_API Custom {
  /// Fills `tensor`, which is contiguous, of any dtype, and on the context's device. If it fails or throws,
  /// so does the call, and the caller's tensor stays as it was.
  std::function<Status(Tensor& tensor, const FillOptions& options, const Context& context)> fill;

  static const Kind kind;
};

}  // namespace init
}  // namespace raglan
