#pragma once

#include <raglan/tensor.h>

#include <filesystem>
#include <string_view>

#include "io/descriptor.h"
#include "io/source.h"

namespace raglan::io {

/// Bytes go to a new file beside the target, which takes its place at `commit` and is removed otherwise.
/// A pipe or a device cannot be replaced, and is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void append(Bytes bytes);
  void append(std::string_view text) { append(std::as_bytes(std::span(text))); }
  /// In row-major order.
  void append(const Tensor& tensor, const Context& context);
  void commit();

 private:
  int open_draft(const std::filesystem::path& path);

  // These come first, since opening the file sets them.
  std::filesystem::path target_, draft_;
  bool is_nameless_ = false;
  Descriptor file_;
};

}  // namespace raglan::io
