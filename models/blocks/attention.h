#pragma once

#include <raglan/ops/sequence_attention.h>

#include <array>

#include "models/loader/folder.h"
#include "models/loader/weights.h"

namespace raglan::models {

/// The layers around `sequence_attention`. An architecture can change the queries and keys between the two
/// steps.
class SelfAttention {
 public:
  /// `projections` are the query, key and value projections, in that order. `weights` only supplies the
  /// precision and the device for packing them.
  SelfAttention(const Weights& weights, const std::vector<Unpacked>& projections, const Linear& output,
                std::int64_t head_size);

  /// Returns the queries, the keys and the values, each as [rows, heads, head size].
  [[nodiscard]] std::array<Tensor, 3> project(const Tensor& x, const Context& context) const;
  [[nodiscard]] Tensor attend(const Tensor& q, const Tensor& k, const Tensor& v,
                              const SequenceAttentionOptions& options, const Context& context) const;

 private:
  std::vector<Linear>
      projections_;  ///< Their outputs, side by side, are the queries, the keys and the values.
  Linear output_;
  std::int64_t head_size_, heads_, key_heads_;
};

/// Reads the number of heads at `key`, and returns the size of each.
std::int64_t head_size_of(const JsonFile& config, const char* key, std::int64_t width);

/// Whether `layer_types` gives this layer a sliding window, or `otherwise` if there is no such list.
bool has_window(const JsonFile& config, std::int64_t layer, bool otherwise);

}  // namespace raglan::models
