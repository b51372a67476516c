// The tensors in a model's safetensors files.
#pragma once

#include <raglan/io.h>

#include <filesystem>
#include <map>
#include <string>

#include "io/support/source.h"

namespace raglan::models {

class Checkpoint {
 public:
  /// Opens model.safetensors in the `subfolder` of `folder`, or else the shards that its index lists.
  Checkpoint(const std::filesystem::path& folder, const std::filesystem::path& subfolder,
             const Context& context);

  [[nodiscard]] bool has(const std::string& name) const { return file_of_.contains(name); }
  /// Returns what precedes the name `table` in the file, such as "bert.". If the file has several networks,
  /// this takes the one with `usual_prefix` or with no prefix, as transformers does.
  [[nodiscard]] std::string prefix_of(std::string_view table, std::string_view usual_prefix) const;

  /// Reads a tensor onto the device, in its stored dtype. Tensors are read one by one, so that only one at a
  /// time exists in both its stored and its final form. A temporary one uses the memory of `for_temporaries`.
  [[nodiscard]] Tensor read(const std::string& name, bool is_temporary) const;

  [[nodiscard]] const Context& context() const { return context_; }
  /// For weights that are freed right after packing. Its allocator reuses their memory, since freeing each
  /// would fragment the heap.
  [[nodiscard]] const Context& for_temporaries() const;

 private:
  /// It is opened once, so that all weights come from one version even if the file is replaced.
  struct File {
    std::string name;
    io::Source source;

    /// Returns the file's contents, in which only the tensor `wanted` has been read.
    [[nodiscard]] io::Contents contents_with(std::string_view wanted, const Context& host) const;
  };

  const Context& context_;
  Context reusing_host_;
  std::string description_;
  std::vector<File> files_;
  std::map<std::string, std::size_t> file_of_;
};

}  // namespace raglan::models
