#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace raglan::io {

using Bytes = std::span<const std::byte>;

/// The bytes of a file. A large file stays open and is read in parts, straight into the tensors.
class Source {
 public:
  static Source open(const std::filesystem::path& path);
  /// `bytes` must outlive the `Source`.
  explicit Source(Bytes bytes) : size_(bytes.size()), memory_(bytes.data()) {}

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// The range must be inside the file.
  void read(std::uint64_t offset, std::span<std::byte> to) const;
  /// Returns up to `max_bytes` bytes, starting at `offset`.
  [[nodiscard]] std::string bytes_from(std::uint64_t offset, std::uint64_t max_bytes = UINT64_MAX) const;
  /// Refuses a file whose size or modification time has changed, since its parts may not belong together.
  void check_unchanged() const;

  /// Makes a private copy-on-write mapping of a large file, which tensors may then view.
  void map();
  [[nodiscard]] const std::shared_ptr<std::byte>& mapping() const { return mapping_; }

  /// If this is set, a reader may skip the tensors with other names, and return empty ones for them.
  std::optional<std::string_view> wanted;

 private:
  struct OpenFile;

  std::uint64_t size_;
  const std::byte* memory_;  ///< Null if `file_` is set.
  std::shared_ptr<const void> memory_owner_;
  std::shared_ptr<const OpenFile> file_;
  std::shared_ptr<std::byte> mapping_;
};

}  // namespace raglan::io
