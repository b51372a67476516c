// What the .npz reader needs from a zip library. A program links one definition of `open_zip`, which uses
// libzip, uses Python's zipfile, or always refuses.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "io/support/source.h"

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
  /// Returns the number of bytes read. That is 0 only at the end, after the checksum has been verified.
  virtual std::size_t read_some(std::span<std::byte> memory) = 0;
};

class ZipArchive {
 public:
  virtual ~ZipArchive() = default;
  virtual std::vector<ZipEntry> entries() = 0;
  virtual std::unique_ptr<ZipStream> open(const ZipEntry& entry) = 0;
};

/// `source` must outlive the archive, and the archive must outlive its streams.
std::unique_ptr<ZipArchive> open_zip(const Source& source);

}  // namespace raglan::io
