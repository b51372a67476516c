// Rotary position embeddings (RoPE), with the kinds of scaling that extend a model's length.
#pragma once

#include <raglan/tensor.h>

#include "models/loader/folder.h"

namespace raglan::models {

/// The angles for the positions of one batch.
struct Rotation {
  Tensor operator()(const Tensor& x, const Context& context) const;

  Tensor cos, sin;
};

class Rotary {
 public:
  /// `key` names the object of parameters in `config`. `base` applies if that has no `rope_theta`.
  Rotary(const JsonFile& config, const std::string& key, double base, std::int64_t head_size);

  [[nodiscard]] Rotation for_batch(const Lod& lod, const Context& context) const;

 private:
  void scale_as_llama3(const JsonFile& config, const std::string& key);
  void scale_as_yarn(const JsonFile& config, const std::string& key, double base);

  std::vector<float> frequencies_;
  float magnitude_ = 1;
};

}  // namespace raglan::models
