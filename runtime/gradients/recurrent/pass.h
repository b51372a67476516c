// One pass of a recurrent layer, which is one direction of one layer, as training runs it. All the sequences
// take each time step together: a GEMM on the states, and then the cell. The products with the inputs, and
// all the weights' gradients, are single GEMMs over the whole batch.
#pragma once

#include "runtime/gradients/recurrent/time_major.h"
#include "runtime/kernels/rnn/stack.h"

namespace raglan::gradients {

/// The weights of a pass or their gradients, in PyTorch's shapes, with the gates in the kernels' order.
struct PassTensors {
  std::optional<Tensor> input{};  ///< Without it, the pass's input already holds the gates' pre-activations.
  Tensor state{};
  std::optional<Tensor> input_bias{}, state_bias{}, peepholes{}, projection{};
};

/// What the forward pass keeps, in time-major order. A member that the cell does not have has no columns.
struct Tape {
  /// Views the part of `saved` from element `next` on, and moves `next` past it. With no `saved`, it only
  /// counts.
  Tape(const recurrent::RnnConfig& config, const TimeMajor& order, const Tensor* saved, std::int64_t& next);

  Tensor from_input, from_state;  ///< The two parts of the gates' pre-activations.
  Tensor h, c;                    ///< The initial states, and then the state after each row.
  Tensor inner;                   ///< The left operand of a second GEMM: r h, or the h that is projected.
  Tensor from_inner, z;           ///< For a GRU with two GEMMs: the second one's result, and the update gate.
};

/// The states of each sequence, in the batch's order. Only an LSTM has `c`.
struct States {
  Tensor h, c{};
};

class RecurrentPass {
 public:
  RecurrentPass(const Context& context, const recurrent::RnnConfig& config, const TimeMajor& order,
                bool is_reverse, PassTensors weights, Tape tape)
      : context_(context),
        config_(config),
        order_(order),
        direction_(is_reverse ? 1 : 0),
        weights_(std::move(weights)),
        tape_(std::move(tape)) {}

  /// Fills the tape. Here and below, rows are in the batch's order.
  void forward(const Tensor& input, const States& initial) const;

  // These read a tape that has been filled.
  [[nodiscard]] States at_each_row() const;
  [[nodiscard]] States final_states() const;

  struct Gradients {
    Tensor input;
    PassTensors weights;
    States initial;
  };
  /// `rows` and `finals` are the gradients of `at_each_row` and `final_states`. `rows.c` may be empty, for
  /// zeros.
  [[nodiscard]] Gradients backward(const Tensor& input, const States& rows, const States& finals,
                                   bool wants_input, bool wants_weights) const;

 private:
  class Backward;

  [[nodiscard]] Tensor time_major(const Tensor& rows) const;
  [[nodiscard]] Tensor in_batch_order(const Tensor& rows) const;

  const Context& context_;
  const recurrent::RnnConfig& config_;
  const TimeMajor& order_;
  int direction_;
  PassTensors weights_;
  Tape tape_;
};

}  // namespace raglan::gradients
