#pragma once

#include "runtime/gradients/recurrent/pass.h"

namespace raglan::gradients {

/// All the passes of a recurrent operator, with their tapes in one tensor. States have the shape [passes,
/// sequences, width], and are zeros if they are not given.
class RecurrentStack {
 public:
  /// Runs the forward pass, unless `saved` holds what it gave.
  RecurrentStack(const Context& context, const recurrent::RnnConfig& config, const Tensor& x,
                 const std::vector<PassTensors>& weights, const std::optional<Tensor>& h_0,
                 const std::optional<Tensor>& c_0, const std::optional<Tensor>& saved = {});
  RecurrentStack(const RecurrentStack&) = delete;
  RecurrentStack& operator=(const RecurrentStack&) = delete;

  [[nodiscard]] const Tensor& saved() const { return saved_; }
  [[nodiscard]] States at_each_row() const { return output_of(config_.layers - 1); }
  [[nodiscard]] States final_states() const;

  struct Gradients {
    Tensor x;
    std::vector<PassTensors> weights;
    States initial;
  };
  /// `rows` and `finals` are the gradients of `at_each_row` and `final_states`. A member that is empty is
  /// zeros.
  [[nodiscard]] Gradients backward(States rows, const States& finals, bool wants_x, bool wants_weights) const;

 private:
  [[nodiscard]] States output_of(std::int64_t layer) const;
  [[nodiscard]] Tensor input_of(std::int64_t layer) const { return layer == 0 ? x_ : output_of(layer - 1).h; }
  [[nodiscard]] States of_pass(const States& all, std::int64_t pass) const;
  [[nodiscard]] States stacked(const std::vector<States>& each) const;

  const Context& context_;
  recurrent::RnnConfig config_;
  Tensor x_;
  TimeMajor order_;
  Tensor saved_;
  std::vector<RecurrentPass> passes_;
};

}  // namespace raglan::gradients
