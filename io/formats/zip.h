// What the reader of .npz files needs of a zip library. A program links one definition of `open_zip`: that of
// libzip, that of Python's zipfile, or one that refuses.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "io/source.h"

namespace raglan::io {

struct ZipEntry {
  static constexpr int stored = 0, deflated = 8;

  std::size_t index;
  std::string name;
  std::uint64_t size, packed_size;
  int method;
};

/// Unpacks a member as it is read.
class ZipStream {
 public:
  virtual ~ZipStream() = default;
  /// Gives the count of bytes, which is 0 only at the end, once the checksum has been compared.
  virtual std::size_t read_some(std::span<std::byte> memory) = 0;
};

class ZipArchive {
 public:
  virtual ~ZipArchive() = default;
  virtual std::vector<ZipEntry> entries() = 0;
  virtual std::unique_ptr<ZipStream> open(const ZipEntry& entry) = 0;
};

/// `source` outlives the archive, and the archive its streams.
std::unique_ptr<ZipArchive> open_zip(const Source& source);

}  // namespace raglan::io
