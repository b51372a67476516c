#pragma once

#include "runtime/core/longest_first.h"
#include "runtime/dispatch/launch.h"

namespace raglan {

/// All the paths of tags through a batch, as the forward algorithm sums them. The tensors are contiguous, in
/// `float32` or `float64`, and have at least one row and one tag.
class CrfPaths {
 public:
  /// Each label must be a valid tag, unless `error_flag` is set.
  CrfPaths(const Context& context, const Tensor& x, const Tensor& transition, const Tensor& label,
           ErrorFlag error_flag);

  /// Writes a column with the loss of each sequence. The gradients need this to have been called.
  void write_losses(Rows losses) const;

  struct Gradients {
    Rows losses, loss_grads;
    std::span<const std::int32_t> sequence_of_row;
    const Tensor* x_grad;             ///< Null if it is not wanted.
    const Tensor* transition_blocks;  ///< Null, or `float64` of `blocks_shape()`. Its sum is the gradient.
  };
  [[nodiscard]] Shape blocks_shape() const;
  void write_gradients(const Gradients& wanted) const;

 private:
  /// Calls `step(t, sequences)` for each time step in turn. Threads take separate sequences.
  void for_each_step(std::int64_t task_bytes, const std::function<void(int, halide_buffer_t*)>& step) const;
  [[nodiscard]] Buffer arrivals() const {
    return Buffer::rows_of(arrivals_.data(), {x_.shape()[1], 1}, {x_.shape()[0], x_.shape()[1]});
  }
  [[nodiscard]] std::int64_t block_rows() const;

  const Context& context_;
  const LodLevel& sequences_;
  Rows labels_;
  ErrorFlag error_flag_;
  std::int64_t tags_;
  Tensor x_, transition_;  ///< Their tags are padded.
  LongestFirst ranked_;
  LodTable offsets_, ranked_on_device_;
  Scratch<double> arrivals_, all_paths_;
};

}  // namespace raglan
