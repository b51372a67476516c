// Every size in a file is checked against the bytes that are left, before anything is allocated for it.
#pragma once

#include <raglan/tensor.h>

#include <cstring>
#include <string_view>

#include "io/source.h"
#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan::io {

[[noreturn]] void refuse_file(std::string_view pattern, const auto&... values) {
  refuse(StatusCode::invalid_file, pattern, values...);
}

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Reads little-endian fields in order. `what` names a field for the refusal.
class Cursor {
 public:
  explicit Cursor(Bytes bytes) : rest_(bytes) {}

  [[nodiscard]] Bytes rest() const { return rest_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  Bytes take(std::uint64_t count, std::string_view what) {
    if (count > rest_.size()) {
      refuse_file("it is cut short or corrupt: {} needs {} bytes, but {} are left", what, count,
                  rest_.size());
    }
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  template <class Number>
  Number number(std::string_view what) {
    Number value{};
    std::memcpy(&value, take(sizeof value, what).data(), sizeof value);
    return value;
  }

  /// A 64-bit count of things that each take at least `least_bytes`.
  std::uint64_t count(std::uint64_t least_bytes, std::string_view what) {
    const auto value = number<std::uint64_t>(what);
    if (value > rest_.size() / least_bytes) {
      refuse_file("it is cut short or corrupt: {} is {}, but only {} bytes are left", what, value,
                  rest_.size());
    }
    return value;
  }

 private:
  Bytes rest_;
};

}  // namespace raglan::io
