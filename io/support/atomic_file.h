#pragma once

#include <raglan/tensor.h>

#include <filesystem>
#include <string_view>

#include "io/support/descriptor.h"
#include "io/support/source.h"

namespace raglan::io {

/// Writes to a temporary file beside the target. `commit` renames it over the target, and without a commit it
/// is removed. A pipe or a device cannot be replaced, and is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void append(Bytes bytes);
  void append(std::string_view text) { append(std::as_bytes(std::span(text))); }
  /// Appends the elements in row-major order.
  void append(const Tensor& tensor, const Context& context);
  void commit();

 private:
  int open_temporary(const std::filesystem::path& path);

  // These are declared before `file_`, because its initializer sets them.
  std::filesystem::path target_, temporary_;
  bool is_nameless_ = false;
  Descriptor file_;
};

}  // namespace raglan::io
