#pragma once

#include <raglan/layers.h>

#include "models/loader/checkpoint.h"

namespace raglan::models {

/// A linear layer in `float32`, before it is packed.
struct Unpacked {
  Tensor weight;  ///< [out, in]
  std::optional<Tensor> bias;
};

/// The part of a checkpoint whose names start with one prefix, like a module in PyTorch. Each function
/// refuses a tensor whose shape is not the one that the settings give.
class Weights {
 public:
  /// `prefix` is empty, or ends in a dot.
  Weights(const Checkpoint& checkpoint, std::string prefix, Precision precision = Precision::float32)
      : checkpoint_(checkpoint), prefix_(std::move(prefix)), precision_(precision) {}

  Weights operator[](const std::string& name) const {
    return {checkpoint_, prefix_ + name + ".", precision_};
  }
  Weights operator[](std::int64_t index) const { return (*this)[std::to_string(index)]; }

  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] const Context& context() const { return checkpoint_.context(); }
  [[nodiscard]] bool has(const char* name) const { return checkpoint_.has(prefix_ + name); }

  /// A table of embeddings stays in its stored dtype, because only a few of its rows are used at a time.
  [[nodiscard]] Tensor table(std::int64_t rows, std::int64_t width) const;
  [[nodiscard]] Tensor vector(const char* name, std::int64_t width) const;
  [[nodiscard]] Unpacked unpacked(std::int64_t in, std::int64_t out, bool has_bias = true) const;
  /// Reads a layer whose outputs are those of `count` layers side by side.
  [[nodiscard]] std::vector<Unpacked> unpacked_parts(std::int64_t count, std::int64_t in, std::int64_t out,
                                                     bool has_bias) const;

  /// Packs the `parts` into one layer, whose outputs are theirs side by side.
  [[nodiscard]] Linear packed(const std::vector<Unpacked>& parts, Activation act = Activation::identity,
                              bool gated = false) const;
  [[nodiscard]] Linear linear(std::int64_t in, std::int64_t out, bool has_bias = true,
                              Activation act = Activation::identity) const {
    return packed({unpacked(in, out, has_bias)}, act);
  }

 private:
  [[nodiscard]] Tensor read(const char* name, const Shape& shape, bool is_temporary) const;

  const Checkpoint& checkpoint_;
  std::string prefix_;
  Precision precision_;
};

/// Returns `tensor` itself if it is `float32` already.
Tensor as_float32(const Tensor& tensor, const Context& context);

}  // namespace raglan::models
