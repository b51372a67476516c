#pragma once

#include <raglan/export.h>

#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace raglan {

/// Why a call was refused. The numbers are stable; new codes go at the end.
enum class StatusCode {
  ok = 0,
  invalid_argument = 1,
  invalid_dtype = 2,
  invalid_shape = 3,
  invalid_lod = 4,
  out_of_range = 5,  ///< An id or an index points outside its tensor.
  overlap = 6,       ///< An output overlaps memory that it must not share.
  too_large = 7,     ///< A size is past a stated limit.
  out_of_memory = 8,
  unsupported = 9,  ///< This build or this machine cannot do it.
  unknown_operator = 10,
  internal = 11,
  io_error = 12,      ///< The system would not open, read or write a file.
  invalid_file = 13,  ///< A file is truncated, corrupt, or in no known format.
  device_error = 14,  ///< A GPU's driver failed. The outputs may be partly written.
};

[[nodiscard]] RAGLAN_API std::string_view name_of(StatusCode code) noexcept;

/// Success, or a code with a message that names the operator, the argument and the cause.
class [[nodiscard, gnu::visibility("default")]] Status {
 public:
  Status() noexcept = default;
  /// If there is no memory to copy `message`, the code's name is used as the message.
  Status(StatusCode code, std::string_view message) noexcept;

  [[nodiscard]] bool ok() const noexcept { return code_ == StatusCode::ok; }
  explicit operator bool() const noexcept { return ok(); }
  [[nodiscard]] StatusCode code() const noexcept { return code_; }
  /// The text is null-terminated, and lives as long as any copy of this status.
  [[nodiscard]] std::string_view message() const noexcept { return message_ ? *message_ : name_of(code_); }

  /// For callers who prefer exceptions: throws `Error` unless ok.
  void throw_if_error() const {
    if (!ok()) raise();
  }

 private:
  template <class T>
  friend class Result;
  [[noreturn]] void raise() const;

  StatusCode code_ = StatusCode::ok;
  std::shared_ptr<const std::string> message_;
};

/// A failed `Status` as an exception. `throw_if_error` throws it, as does reading a failed `Result`.
class RAGLAN_API Error : public std::exception {
 public:
  explicit Error(Status status) noexcept : status_(std::move(status)) {}
  [[nodiscard]] const Status& status() const noexcept { return status_; }
  [[nodiscard]] const char* what() const noexcept override;

 private:
  Status status_;
};

/// A value, or the `Status` that says why there is none.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status failure) noexcept
      : status_(failure.ok() ? Status(StatusCode::internal, "a result has no value") : std::move(failure)) {}

  [[nodiscard]] bool ok() const noexcept { return value_.has_value(); }
  explicit operator bool() const noexcept { return ok(); }
  [[nodiscard]] const Status& status() const noexcept { return status_; }

  /// The value. These accessors all throw `Error` if there is none.
  T& value() & { return value_of(*this); }
  [[nodiscard]] const T& value() const& { return value_of(*this); }
  T value() && { return std::move(value_of(*this)); }

  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T operator*() && { return std::move(value()); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

 private:
  static auto& value_of(auto& self) {
    if (!self.value_) self.status_.raise();
    return *self.value_;
  }

  std::optional<T> value_;
  Status status_;
};

}  // namespace raglan
