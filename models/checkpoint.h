// The weights in a model's file, as `float32` on a context's device.
#pragma once

#include <raglan/layers.h>

#include <filesystem>
#include <set>
#include <string>

namespace raglan::models {

struct Norm {
  Tensor scale, bias;
};

class Checkpoint {
 public:
  Checkpoint(std::filesystem::path file, const Context& context);

  /// What the names of the encoder's own weights start with, such as "bert.".
  [[nodiscard]] const std::string& prefix() const { return prefix_; }

  [[nodiscard]] Tensor table(const std::string& name, std::int64_t rows, std::int64_t width) const;
  [[nodiscard]] Norm norm(const std::string& name, std::int64_t width) const;
  [[nodiscard]] Linear linear(const std::string& name, std::int64_t in, std::int64_t out,
                              Activation act = Activation::identity) const;

 private:
  /// It may be a view of the file.
  [[nodiscard]] Tensor read(const std::string& name, const Shape& shape) const;
  [[nodiscard]] Tensor copy(const std::string& name, const Shape& shape) const;

  std::filesystem::path file_;
  const Context& context_;
  std::set<std::string> names_;
  std::string prefix_;
};

}  // namespace raglan::models
