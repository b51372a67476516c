#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace raglan::io {

using Bytes = std::span<const std::byte>;

/// All the bytes of a file.
struct Source {
  /// Maps a large file, and reads a small one or a pipe.
  static Source open(const std::filesystem::path& path);

  Bytes bytes;
  std::shared_ptr<const void> owner{};
  /// The bytes are a private copy-on-write mapping, which tensors may view.
  bool is_mapped = false;
  /// A reader may give an empty tensor in place of each that has another name.
  std::optional<std::string_view> wanted{};
};

}  // namespace raglan::io
