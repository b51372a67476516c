#pragma once

#include "runtime/core/longest_first.h"
#include "runtime/dispatch/launch.h"

namespace raglan {

/// All the paths of tags through a batch, as the forward algorithm sums them. The tensors are contiguous, in
/// `float32` or `float64`, and have at least one row and one tag.
class CrfPaths {
 public:
  /// Each label must be a valid tag, unless `error_flag` is set. `arrivals` has the spec `arrivals_for(x)`.
  CrfPaths(const Context& context, const Tensor& x, const Tensor& transition, const Tensor& label,
           Tensor arrivals, ErrorFlag error_flag);
  static TensorSpec arrivals_for(const Tensor& x);

  /// Fills `arrivals` with the log-sum-exp of the paths that arrive at each tag of each row. All that follows
  /// reads it.
  void run_forward() const;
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
    const Rows rows = Rows::of(arrivals_);
    return Buffer::rows_of(reinterpret_cast<const double*>(rows.data), {rows.width, 1},
                           {rows.count, rows.width});
  }
  [[nodiscard]] std::int64_t block_rows() const;

  const Context& context_;
  const LodLevel& sequences_;
  Rows labels_;
  ErrorFlag error_flag_;
  std::int64_t tags_;
  Tensor x_, transition_, arrivals_;  ///< Their tags are padded.
  LongestFirst ranked_;
  LodTable offsets_, ranked_on_device_;
  Scratch<double> all_paths_;
};

}  // namespace raglan
