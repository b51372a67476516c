// The weights in a model's file, as `float32` on a context's device.
#pragma once

#include <raglan/io.h>
#include <raglan/layers.h>

#include <filesystem>
#include <set>
#include <string>

#include "io/support/source.h"

namespace raglan::models {

struct Norm {
  Tensor scale, bias;
};

class Checkpoint {
 public:
  /// If the file has several encoders, this takes the one with `default_prefix` or with no prefix, as Hugging
  /// Face transformers does.
  Checkpoint(const std::filesystem::path& file, std::string_view default_prefix, const Context& context);

  /// What the names of the encoder's own weights start with, such as "bert.".
  [[nodiscard]] const std::string& prefix() const { return prefix_; }

  [[nodiscard]] Tensor table(const std::string& name, std::int64_t rows, std::int64_t width) const;
  [[nodiscard]] Norm norm(const std::string& name, std::int64_t width) const;
  /// Joins the layers `names` into one, whose output has the `out` columns of each in turn.
  [[nodiscard]] Linear linear(const std::vector<std::string>& names, std::int64_t in, std::int64_t out,
                              Precision precision, Activation act = Activation::identity) const;

 private:
  /// Returns the file's contents, in which only the tensor `name` has been read.
  [[nodiscard]] io::Contents contents_with(std::string_view name, const Context& host) const;
  /// The file's bytes are read into memory from the allocator of `host`.
  [[nodiscard]] Tensor read(const std::string& name, const Shape& shape, const Context& host) const;

  io::Source file_;  ///< Opened once, so that all weights come from one version even if the file is replaced.
  const Context& context_;
  /// Reads the weights that are freed right after packing. Its allocator reuses their memory, since freeing
  /// each would fragment the heap.
  Context for_packing_;
  std::set<std::string> names_;
  std::string prefix_;
};

}  // namespace raglan::models
