#pragma once

#include <raglan/tensor.h>

#include <functional>
#include <optional>

#include "io/formats/cursor.h"

namespace raglan::io {

/// How a file lays out a tensor's elements.
struct StoredTensor {
  /// Refuses a shape that no tensor can have.
  StoredTensor(DType dtype, IntList sizes);

  [[nodiscard]] std::uint64_t bytes() const { return spec.shape.elements() * size_of(spec.dtype); }

  /// Takes the elements from `cursor`.
  Tensor read(Cursor& cursor, const Context& context) const;
  /// `fetch` puts the stored bytes into the memory that it is given.
  Tensor read(const std::function<void(std::span<std::byte>)>& fetch, const Context& context) const;

  TensorSpec spec;
  bool big_endian = false;
  bool column_major = false;
};

/// A file format's code for a dtype.
template <class Code>
struct DTypeCode {
  Code code;
  DType dtype;
};

std::optional<DType> dtype_coded(const auto& table, const auto& code) {
  for (const auto& entry : table) {
    if (entry.code == code) return entry.dtype;
  }
  return std::nullopt;
}

/// Runs `read_part`, and puts `part` before the message of a refusal.
auto within(std::string_view part, const auto& read_part) { return guarded(part, read_part).value(); }

}  // namespace raglan::io
