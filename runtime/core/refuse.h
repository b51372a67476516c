// Inside the library a refusal is an exception, so that checks need no error plumbing and cost nothing when
// they pass. At every public function, `guarded` turns the exception into a `Status`.
#pragma once

#include <raglan/device.h>
#include <raglan/dtype.h>
#include <raglan/scalar.h>
#include <raglan/shape.h>
#include <raglan/status.h>

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "runtime/core/internal_api.h"

namespace raglan {

RAGLAN_INTERNAL_API std::string text_of(std::string_view text);
RAGLAN_INTERNAL_API std::string text_of(DType dtype);
inline std::string text_of(Device device) { return to_string(device); }
RAGLAN_INTERNAL_API std::string text_of(const Scalar& number);
RAGLAN_INTERNAL_API std::string text_of(std::span<const std::int64_t> list);

/// Replaces each `{}` in `pattern` with the next of `texts`. `{s}` becomes a plural "s", unless the previous
/// text was "1".
RAGLAN_INTERNAL_API std::string fill_pattern(std::string_view pattern,
                                             std::initializer_list<std::string> texts);

std::string format(std::string_view pattern, const auto&... values) {
  return fill_pattern(pattern, {text_of(values)...});
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse(StatusCode code, std::string_view pattern,
                                                   const auto&... values) {
  throw Error(Status(code, format(pattern, values...)));
}

/// The message without its "function: " prefix, for callers who know that function by another name or not at
/// all.
inline std::string_view cause_of(const Status& failure) {
  const std::size_t colon = failure.message().find(": ");
  return failure.message().substr(colon == std::string_view::npos ? 0 : colon + 2);
}

/// Returns the value, or refuses with the argument's `name` in front of the cause.
template <class T>
T named(std::string_view name, Result<T> result) {
  if (!result) {
    const Status& failure = result.status();
    const bool has_subject = failure.message().starts_with("Tensor::");
    refuse(failure.code(), "{}: {}", name, has_subject ? cause_of(failure) : failure.message());
  }
  return *std::move(result);
}

template <class T>
T without_subject(Result<T> result) {
  if (!result) refuse(result.status().code(), "{}", cause_of(result.status()));
  return *std::move(result);
}

/// The exception being handled, as a status whose message starts with `subject`.
[[gnu::cold]] RAGLAN_INTERNAL_API Status current_failure(std::string_view subject) noexcept;

/// Runs `body` and catches any exception. Returns a `Result` of the body's value, or a `Status` if the body
/// returns void.
template <std::invocable Body, class Value = std::invoke_result_t<Body>>
auto guarded(std::string_view subject, Body body) noexcept
    -> std::conditional_t<std::is_void_v<Value>, Status, Result<Value>> {
  try {
    if constexpr (std::is_void_v<Value>) {
      body();
      return {};
    } else {
      return body();
    }
  } catch (...) {
    return current_failure(subject);
  }
}

}  // namespace raglan
