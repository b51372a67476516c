// Every size in a file is checked against the bytes that are left, before anything is allocated for it.
#pragma once

#include <raglan/tensor.h>

#include <string_view>

#include "io/support/source.h"
#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan::io {

[[noreturn]] void refuse_file(std::string_view pattern, const auto&... values) {
  refuse(StatusCode::invalid_file, pattern, values...);
}

/// Reads little-endian fields in order. `what` names the field in error messages.
class Cursor {
 public:
  explicit Cursor(const Source& source) : source_(source) {}
  explicit Cursor(Source&& temporary) = delete;

  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] std::uint64_t left() const { return source_.size() - position_; }
  [[nodiscard]] bool at_end() const { return left() == 0; }
  [[nodiscard]] bool is_at(std::string_view bytes) const {
    return source_.bytes_from(position_, bytes.size()) == bytes;
  }

  void require(std::uint64_t count, std::string_view what) const {
    if (count > left()) {
      refuse_file("it is cut short or corrupt: {} needs {} bytes, but {} are left", what, count, left());
    }
  }

  void skip(std::uint64_t count, std::string_view what) {
    require(count, what);
    position_ += count;
  }

  void fill(std::span<std::byte> memory, std::string_view what) {
    skip(memory.size(), what);
    source_.read(position_ - memory.size(), memory);
  }

  std::string take(std::uint64_t count, std::string_view what) {
    skip(count, what);
    return source_.bytes_from(position_ - count, count);
  }

  template <class Number>
  Number number(std::string_view what) {
    Number value{};
    fill(std::as_writable_bytes(std::span(&value, 1)), what);
    return value;
  }

  /// Reads a 64-bit count of items that each take at least `min_item_bytes`, and checks that they can fit.
  std::uint64_t count(std::uint64_t min_item_bytes, std::string_view what) {
    const auto value = number<std::uint64_t>(what);
    if (value > left() / min_item_bytes) {
      refuse_file("it is cut short or corrupt: {} is {}, but only {} bytes are left", what, value, left());
    }
    return value;
  }

 private:
  const Source& source_;
  std::uint64_t position_ = 0;
};

}  // namespace raglan::io
