#include "kernels/cell_backward.h"
#include "runtime/gradients/recurrent/cell_steps.h"

namespace raglan::gradients {

/// Takes the time steps in reverse. The states' gradients have a row for each sequence, longest first, and
/// start as those of the final states. So a sequence finds that gradient when its own last step comes.
class RecurrentPass::Backward {
 public:
  Backward(const RecurrentPass& pass, const States& rows, const States& finals)
      : pass_(pass),
        context_(pass.context_),
        config_(pass.config_),
        order_(pass.order_),
        tape_(pass.tape_),
        zeros_(filled(context_, {config_.dtype, Shape({config_.hidden})})),
        h_grad_(pass.time_major(rows.h)),
        c_grad_(rows.c.elements() > 0 ? pass.time_major(rows.c) : Tensor()),
        through_gemm_(by_rank(finals.h)),
        through_state_{first_through_state(finals), first_through_state(finals)},
        from_input_(like(tape_.from_input)),
        from_state_(is_gru() ? like(tape_.from_state) : from_input_),
        from_inner_(like(tape_.from_inner)),
        peephole_terms_(config_.cell == Cell::peephole_lstm ? like(tape_.from_input) : Tensor()),
        temporaries_{for_each_rank(), for_each_rank(), for_each_rank()} {
    const PassTensors& weights = pass.weights_;
    const std::int64_t split = tape_.from_state.shape()[1];
    PackedMatrix first_gemm(context_, part(weights.state, 0, 0, split));
    PackedMatrix second_gemm(
        context_, weights.projection.value_or(part(weights.state, 0, split, weights.state.shape()[0])));
    for (std::int64_t t = order_.steps() - 1; t >= 0; --t) {
      config_.cell == Cell::gru_reset ? run_two_cells(t, second_gemm) : run_one_cell(t, second_gemm);
      first_gemm.multiply(order_.at(from_state_, t), running(through_gemm_, t));
    }
  }

  [[nodiscard]] Tensor of_input() const {
    if (!pass_.weights_.input) return pass_.in_batch_order(from_input_);
    const Tensor& weights = *pass_.weights_.input;
    const Tensor product = allocated(context_, {config_.dtype, Shape({order_.rows(), weights.shape()[1]})});
    PackedMatrix(context_, weights).multiply(Rows::of(from_input_), Rows::of(product));
    return pass_.in_batch_order(product);
  }

  [[nodiscard]] States of_initial_states() const {
    const auto by_sequence = [&](const Tensor& ranked) {
      return rows_at(context_, ranked, order_.rank_of_sequence);
    };
    if (config_.has_c()) return {by_sequence(through_gemm_), by_sequence(through_state_[0])};
    return {by_sequence(*elementwise_add(through_gemm_, through_state_[0], {}, context_))};
  }

  [[nodiscard]] PassTensors of_weights(const Tensor& input) const {
    const PassTensors& weights = pass_.weights_;
    const Tensor state_sums = transposed(from_state_);
    PassTensors all{.state = product(state_sums, rows_at(context_, tape_.h, order_.previous_state))};
    if (weights.state_bias) all.state_bias = sum_of_rows(from_state_);
    if (weights.input) {
      all.input = product(is_gru() ? transposed(from_input_) : state_sums, pass_.time_major(input));
    }
    if (weights.input_bias) all.input_bias = is_gru() ? sum_of_rows(from_input_) : all.state_bias;
    if (weights.peepholes) all.peepholes = part(sum_of_rows(peephole_terms_), 0, 0, 3 * config_.hidden);
    if (weights.projection) all.projection = product(transposed(h_grad_), tape_.inner);
    if (config_.cell == Cell::gru_reset) {
      all.state = *concat({all.state, product(transposed(from_inner_), tape_.inner)}, {}, context_);
      if (all.state_bias) all.state_bias = sum_of_rows(from_input_);
    }
    return all;
  }

 private:
  /// The buffers of `cell_backward` that are not the cell's own inputs.
  struct Flows {
    CellOperand first, second, through_gemm, through_state;
    CellOperand from_input, from_state, state, extra;
  };

  [[nodiscard]] bool is_gru() const { return config_.cell == Cell::gru || config_.cell == Cell::gru_reset; }
  [[nodiscard]] Tensor like(const Tensor& model) const { return allocated(context_, model.spec()); }
  [[nodiscard]] Tensor for_each_rank() const {
    return allocated(context_, {config_.dtype, Shape({order_.batch, config_.hidden})});
  }
  [[nodiscard]] Tensor by_rank(const Tensor& states) const {
    return rows_at(context_, states, order_.sequence_of_rank);
  }
  [[nodiscard]] Tensor first_through_state(const States& finals) const {
    return config_.has_c() ? by_rank(finals.c)
                           : filled(context_, {config_.dtype, Shape({order_.batch, config_.hidden})});
  }
  [[nodiscard]] Rows running(const Tensor& ranks, std::int64_t t) const {
    return Rows::of(ranks).slice(0, order_.running(t));
  }

  [[nodiscard]] Tensor transposed(const Tensor& matrix) const {
    return contiguous(context_, swap_axes(matrix, 0, 1));
  }
  [[nodiscard]] Tensor sum_of_rows(const Tensor& matrix) const {
    return *reduce_sum(matrix, 0, {}, context_);
  }
  [[nodiscard]] Tensor product(const Tensor& left, const Tensor& right) const {
    Tensor out = allocated(context_, {config_.dtype, Shape({left.shape()[0], right.shape()[1]})});
    PackedMatrix(context_, right).multiply(Rows::of(left), Rows::of(out));
    return out;
  }

  void run_cell(Cell cell, std::int64_t t, const Flows& flows) const {
    const auto kernel = kernels::cell_backward(config_.dtype, cell);
    const CellInputs in(cell, config_, order_, pass_.weights_, tape_, t);
    const int gates = gates_of(cell);
    for_each_cell_task(context_, config_, order_.running(t), [&](const CellTask& task) {
      run_kernel(context_, kernel,
                 {.gate_order_bits = gates_in_order,
                  .gate_activation = static_cast<int>(config_.gate),
                  .candidate_activation = static_cast<int>(config_.candidate),
                  .cell_activation = static_cast<int>(config_.output),
                  .z_scales_state = config_.z_scales_state,
                  .from_input = task.gates(in.from_input, gates),
                  .from_state = task.gates(in.from_state, gates),
                  .state = task.units(in.state),
                  .extra = task.gates(in.extra, in.extras),
                  .first_grad = task.units(flows.first),
                  .second_grad = task.units(flows.second),
                  .through_gemm = task.units(flows.through_gemm),
                  .through_state = task.units(flows.through_state),
                  .from_input_grad = task.gates(flows.from_input, gates),
                  .from_state_grad = task.gates(flows.from_state, gates),
                  .state_grad = task.shared_by(flows.state, gates),
                  .extra_grad = task.gates(flows.extra, gates)});
    });
  }

  void run_one_cell(std::int64_t t, PackedMatrix& projection) const {
    const CellOperand zeros = CellOperand::repeated(zeros_);
    const Rows sums = order_.at(from_input_, t);
    Flows flows{.first = order_.at(h_grad_, t),
                .second = c_grad_.elements() > 0 ? order_.at(c_grad_, t) : zeros,
                .through_gemm = running(through_gemm_, t),
                .through_state = running(through_state_.at((t + 1) % 2), t),
                .from_input = sums,
                .from_state = order_.at(from_state_, t),
                .state = running(through_state_.at(t % 2), t),
                .extra = peephole_terms_.elements() > 0 ? order_.at(peephole_terms_, t) : sums};
    if (config_.projection > 0) {
      // The total gradient of h is kept in `h_grad_`, because the projection's gradient needs it.
      Tensor whole = part(h_grad_, 0, order_.starts[t], order_.starts[t + 1]);
      elementwise_add_into(whole, whole, part(through_gemm_, 0, 0, order_.running(t)), {}, context_)
          .throw_if_error();
      projection.multiply(Rows::of(whole), running(temporaries_[0], t));
      flows.first = running(temporaries_[0], t);
      flows.through_gemm = zeros;
    }
    run_cell(config_.cell, t, flows);
  }

  void run_two_cells(std::int64_t t, PackedMatrix& second_gemm) const {
    const CellOperand zeros = CellOperand::repeated(zeros_);
    const Rows sums = order_.at(from_input_, t);
    const auto [blended, z, inner] =
        std::tuple(running(temporaries_[0], t), running(temporaries_[1], t), running(temporaries_[2], t));
    run_cell(Cell::gru_update, t,
             {.first = order_.at(h_grad_, t),
              .second = zeros,
              .through_gemm = running(through_gemm_, t),
              .through_state = running(through_state_.at((t + 1) % 2), t),
              .from_input = {sums, 2 * config_.hidden},
              .from_state = order_.at(from_inner_, t),
              .state = blended,
              .extra = z});
    second_gemm.multiply(order_.at(from_inner_, t), inner);
    run_cell(Cell::gru_reset, t,
             {.first = inner,
              .second = z,
              .through_gemm = zeros,
              .through_state = blended,
              .from_input = sums,
              .from_state = order_.at(from_state_, t),
              .state = running(through_state_.at(t % 2), t),
              .extra = sums});
  }

  const RecurrentPass& pass_;
  const Context& context_;
  const recurrent::RnnConfig& config_;
  const TimeMajor& order_;
  const Tape& tape_;
  Tensor zeros_, h_grad_, c_grad_;
  Tensor through_gemm_;  ///< The gradient of h that comes back through the next step's GEMM.
  /// The gradient that bypasses the GEMM: of c for an LSTM, and otherwise of h. It is double-buffered.
  std::array<Tensor, 2> through_state_;
  // The gradients of the tape's members of these names.
  Tensor from_input_, from_state_, from_inner_;
  Tensor peephole_terms_;
  std::array<Tensor, 3> temporaries_;
};

RecurrentPass::Gradients RecurrentPass::backward(const Tensor& input, const States& rows,
                                                 const States& finals, bool wants_input,
                                                 bool wants_weights) const {
  const Backward steps(*this, rows, finals);
  return {wants_input ? steps.of_input() : Tensor(), wants_weights ? steps.of_weights(input) : PassTensors(),
          steps.of_initial_states()};
}

}  // namespace raglan::gradients
