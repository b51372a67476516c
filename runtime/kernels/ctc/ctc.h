#pragma once

#include <vector>

#include "generators/kernels/ctc/constants.h"
#include "kernels/ctc_step.h"
#include "runtime/core/longest_first.h"
#include "runtime/dispatch/launch.h"

namespace raglan {

/// The states that the paths of a batch go through, and the forward algorithm over them.
/// "generators/kernels/ctc/ctc.cpp" describes the pairs of states.
///
/// The sequences are ranked longest first, and divided into groups, each of which one thread takes through
/// all its time steps. A spare granule lies before and after each group, because a step reads one pair beyond
/// its own.
class CtcPaths {
 public:
  /// `log_probs` is contiguous, and in `float32` or `float64`. A bad label is refused under the name `op`.
  CtcPaths(const Context& context, const char* op, const Tensor& log_probs, const Tensor& label,
           std::int64_t blank);

  [[nodiscard]] const ErrorFlag& error_flag() const { return error_flag_; }

  void write_losses(Rows losses) const;
  /// Writes the losses, and to `out` the gradient of their sum with respect to the scores.
  void write_with_gradient(Rows losses, std::span<const std::int32_t> sequence_of_row, Rows out) const;

 private:
  using StepKernel = DeviceKernel<kernels::CtcStepArgs>;

  /// Granules `first..end-1`.
  struct Granules {
    std::int64_t first, end;

    /// Views an array with an element for each pair as a step's output.
    template <class T>
    [[nodiscard]] Buffer of(const T* pairs) const {
      return Buffer::rows_of(pairs + first * ctc::granule, {ctc::granule, 1},
                             {end - first, ctc::granule, first});
    }
    [[nodiscard]] Buffer of(Rows pairs) const {
      return {pairs.row(first * ctc::granule),
              pairs.element_size(),
              {ctc::granule, 1},
              {end - first, ctc::granule, first}};
    }
  };

  void lay_out_groups(std::int64_t task_bytes);
  void fill_tables();
  [[nodiscard]] std::int64_t granules_of(std::int64_t rank) const;
  [[nodiscard]] std::int64_t pairs() const { return std::ssize(lengths_) * ctc::granule; }
  /// The granules of a group's sequences that take step `t`.
  [[nodiscard]] Granules running(std::int64_t group, std::int64_t t) const;
  /// Calls `visit(group, its last step)` for each group, on the threads.
  void for_each_group(const std::function<void(std::int64_t, int)>& visit) const;

  /// Runs all the steps, and writes the losses. `shares_at(t)` gives the two arrays for step `t`'s transition
  /// probabilities, which the backward pass reads.
  void run_forward(const StepKernel& kernel, const std::function<std::array<Rows, 2>(int)>& shares_at,
                   Rows losses) const;

  const Context& context_;
  const LodLevel &frames_, &labels_;
  int blank_;
  LongestFirst ranked_;
  Tensor log_probs_, narrow_labels_, classes_;
  ErrorFlag error_flag_;
  std::vector<std::int64_t> group_ranks_;     ///< The first rank of each group, and then the number of ranks.
  std::vector<std::int32_t> first_granules_;  ///< For each rank.
  std::vector<std::int32_t> lengths_, first_rows_;  ///< For each granule.
};

}  // namespace raglan
