// The weights in a model's file, as `float32` on a context's device.
#pragma once

#include <raglan/io.h>
#include <raglan/layers.h>

#include <filesystem>
#include <set>
#include <string>

#include "io/source.h"

namespace raglan::models {

struct Norm {
  Tensor scale, bias;
};

class Checkpoint {
 public:
  /// If the file has several encoders, it takes the one with `usual_prefix` or with none, as transformers
  /// does.
  Checkpoint(const std::filesystem::path& file, std::string_view usual_prefix, const Context& context);

  /// What the names of the encoder's own weights start with, such as "bert.".
  [[nodiscard]] const std::string& prefix() const { return prefix_; }

  [[nodiscard]] Tensor table(const std::string& name, std::int64_t rows, std::int64_t width) const;
  [[nodiscard]] Norm norm(const std::string& name, std::int64_t width) const;
  [[nodiscard]] Linear linear(const std::string& name, std::int64_t in, std::int64_t out,
                              Activation act = Activation::identity) const;

 private:
  /// The file with only that tensor read.
  [[nodiscard]] io::Contents contents_with(std::string_view name, const Context& host) const;
  /// The bytes are read into the memory of `host`.
  [[nodiscard]] Tensor read(const std::string& name, const Shape& shape, const Context& host) const;

  io::Source file_;  ///< It is opened once, so all weights come from one version even if it is replaced.
  const Context& context_;
  /// Weights that are only packed share one buffer, since freeing each would leave holes in the heap.
  Context for_packing_;
  std::set<std::string> names_;
  std::string prefix_;
};

}  // namespace raglan::models
