// Helpers for implementing the functions of the C interface. A handle is the address of a C++ value.
#pragma once

#include <raglan/c/handles.h>
#include <raglan/c/precision.h>
#include <raglan/initializer.h>
#include <raglan/precision.h>
#include <raglan/rank_table.h>

#include <optional>

#include "runtime/core/internal_api.h"
#include "runtime/core/refuse.h"

namespace raglan::c {

// These map each handle to its C++ type. They are never defined: only their return types are used.
Context value_behind(const raglan_context*);
Lod value_behind(const raglan_lod*);
TensorSpec value_behind(const raglan_spec*);
std::vector<TensorSpec> value_behind(const raglan_spec_list*);
Tensor value_behind(const raglan_tensor*);
TensorList value_behind(const raglan_tensor_list*);
RankTable value_behind(const raglan_rank_table*);
Initializer value_behind(const raglan_initializer*);

template <class Handle>
using Value = decltype(value_behind(std::declval<Handle*>()));

/// Converts `status` to a C code, and saves a failure for `raglan_last_error`.
RAGLAN_INTERNAL_API raglan_status report(const Status& status) noexcept;

/// Runs `body`, which returns a status or throws, and reports the outcome as a C code.
raglan_status call(std::string_view subject, const auto& body) noexcept try {
  return report(body());
} catch (...) {
  return report(current_failure(subject));
}

template <class T>
T* present(std::string_view name, T* pointer) {
  if (pointer == nullptr) refuse(StatusCode::invalid_argument, "{} is null", name);
  return pointer;
}

template <class Handle>
const Value<Handle>& value(std::string_view name, const Handle* handle) {
  return *reinterpret_cast<const Value<Handle>*>(present(name, handle));
}

template <class Handle>
Value<Handle>& destination(std::string_view name, Handle* handle) {
  return *reinterpret_cast<Value<Handle>*>(present(name, handle));
}

/// A result that is held until `commit_all` hands it over, so that the caller gets all results or none.
template <class Handle>
class OutParam {
 public:
  template <class Given>
  OutParam(std::string_view name, Handle** place, Given&& value)
      : place_(present(name, place)), value_(std::make_unique<Value<Handle>>(std::forward<Given>(value))) {}

  void release() noexcept { *place_ = reinterpret_cast<Handle*>(value_.release()); }

 private:
  Handle** place_;
  std::unique_ptr<Value<Handle>> value_;
};

/// An `OutParam` for a result that exists only if the caller asks for it.
template <class Handle>
class OptionalOutParam {
 public:
  /// Returns an empty value for the operator to assign its result to.
  Value<Handle>* open(Handle** place) {
    place_ = place;
    value_ = std::make_unique<Value<Handle>>();
    return value_.get();
  }
  void release() noexcept {
    if (value_) *place_ = reinterpret_cast<Handle*>(value_.release());
  }

 private:
  Handle** place_ = nullptr;
  std::unique_ptr<Value<Handle>> value_;
};

/// Hands every result to the caller. Call it last, when nothing can fail any more.
Status commit_all(auto&&... out_params) {
  (out_params.release(), ...);
  return {};
}

template <class Handle>
Status commit(Handle** out, Result<Value<Handle>> result) {
  return result ? commit_all(OutParam("out", out, *std::move(result))) : result.status();
}

template <class T>
std::span<const T> list(std::string_view name, const T* items, std::size_t size) {
  return {size == 0 ? items : present(name, items), size};
}

/// Converts a C array to a vector by calling `read(name, item)` on each item.
template <class Item, class T>
std::vector<Item> vector(std::string_view name, const T* items, std::size_t size, const auto& read) {
  std::vector<Item> all;
  for (const T& item : list(name, items, size)) {
    all.emplace_back(read(format("{}[{}]", name, all.size()), item));
  }
  return all;
}

/// Returns the number of members in the caller's options struct. Refuses 0, and more than the library knows.
RAGLAN_INTERNAL_API std::uint32_t checked_fields(std::uint32_t given, std::uint32_t known);

/// Refuses a number that is none of the `count` values of an enum.
RAGLAN_INTERNAL_API std::uint8_t checked_choice(std::string_view name, std::int32_t given, int count);

inline Scalar scalar(raglan_scalar given) { return given.is_integer ? Scalar(given.integer) : given.real; }

inline const Context& context(const raglan_context* given) {
  return given == nullptr ? Context::shared() : value("context", given);
}

template <class T>
std::optional<T> if_given(const T* pointer) {
  return pointer != nullptr ? std::optional(*pointer) : std::nullopt;
}

inline Precision precision(const raglan_precision* given) {
  return given != nullptr ? *reinterpret_cast<const Precision*>(given) : Precision::float32;
}

inline Lod lod(const raglan_lod* given) { return given == nullptr ? Lod() : value("lod", given); }

std::vector<std::int64_t> integers(std::string_view name, const std::int64_t* items, std::size_t size);
std::vector<std::string> texts(std::string_view name, const char* const* items, std::size_t size);
std::vector<Initializer> initializers(std::string_view name, const raglan_initializer* const* items,
                                      std::size_t size);
init::ConstantValue constant(std::string_view name, const raglan_scalar* number, const raglan_tensor* tensor);
RAGLAN_INTERNAL_API NamedTensors tensors_by_name(std::string_view name, const char* const* names,
                                                 const raglan_tensor* const* tensors, std::size_t size);

}  // namespace raglan::c
