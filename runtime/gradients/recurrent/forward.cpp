#include "generators/kernels/gemm/panel_constants.h"
#include "kernels/cell_forward.h"
#include "runtime/gradients/recurrent/cell_steps.h"
#include "runtime/kernels/row_moves/gather_rows.h"

namespace raglan::gradients {

Tape::Tape(const recurrent::RnnConfig& config, const TimeMajor& order, const Tensor* saved,
           std::int64_t& next) {
  const auto take = [&](std::int64_t rows, std::int64_t width) {
    const TensorSpec spec{config.dtype,
                          checked_shape("the shape of what is saved", {rows, width}, config.dtype)};
    const std::int64_t first = std::exchange(next, next + round_up(rows * width, panel_lanes));
    return saved != nullptr ? TensorInternals::view(*saved, spec, {width, 1}, first) : Tensor();
  };
  const std::int64_t rows = order.rows();
  const std::int64_t between_gemms = config.cell == Cell::gru_reset ? config.hidden : 0;
  from_input = take(rows, config.gates() * config.hidden);
  from_state = take(rows, gates_of(config.cell) * config.hidden);
  h = take(order.batch + rows, config.state());
  c = take(order.batch + rows, config.has_c() ? config.hidden : 0);
  inner = take(rows, config.has_second_gemm() ? config.hidden : 0);
  from_inner = take(rows, between_gemms);
  z = take(rows, between_gemms);
}

Tensor RecurrentPass::time_major(const Tensor& rows) const {
  return rows_at(context_, rows, order_.batch_row.at(direction_));
}

Tensor RecurrentPass::in_batch_order(const Tensor& rows) const {
  return rows_at(context_, rows, order_.time_major_row.at(direction_));
}

States RecurrentPass::at_each_row() const {
  const auto after_rows = [&](const Tensor& states) {
    return in_batch_order(part(states, 0, order_.batch, states.shape()[0]));
  };
  // Only Paddle's LSTM gives c at each row.
  return {after_rows(tape_.h), config_.precomputed_gates ? after_rows(tape_.c) : Tensor()};
}

States RecurrentPass::final_states() const {
  return {rows_at(context_, tape_.h, order_.final_state), rows_at(context_, tape_.c, order_.final_state)};
}

void RecurrentPass::forward(const Tensor& input, const States& initial) const {
  const auto gather = [&](const Tensor& from, const Tensor& indices, const Tensor& to) {
    gather_rows(context_, Rows::of(contiguous(context_, from)), Rows::of(indices),
                Rows::of(to).slice(0, indices.elements()));
  };
  gather(initial.h, order_.sequence_of_rank, tape_.h);
  if (config_.has_c()) gather(initial.c, order_.sequence_of_rank, tape_.c);
  if (weights_.input) {
    PackedMatrix(context_, swap_axes(*weights_.input, 0, 1))
        .multiply(Rows::of(time_major(input)), Rows::of(tape_.from_input), weights_.input_bias);
  } else {
    gather(input, order_.batch_row.at(direction_), tape_.from_input);
  }

  // The rows of the state's weights, and its bias, are divided between the two GEMMs of a GRU.
  const std::int64_t split = tape_.from_state.shape()[1];
  const std::int64_t all = weights_.state.shape()[0];
  const auto bias_from = [&](std::int64_t first) {
    return weights_.state_bias && first < all ? std::optional(part(*weights_.state_bias, 0, first, all))
                                              : std::nullopt;
  };
  const std::array biases{bias_from(0), bias_from(split)};
  PackedMatrix first_gemm(context_, swap_axes(part(weights_.state, 0, 0, split), 0, 1));
  PackedMatrix second_gemm(
      context_, swap_axes(weights_.projection.value_or(part(weights_.state, 0, split, all)), 0, 1));

  const auto run_cell = [&](Cell cell, std::int64_t t, CellOperand first, CellOperand second) {
    const auto kernel = kernels::cell_forward(config_.dtype, cell);
    const CellInputs in(cell, config_, order_, weights_, tape_, t);
    for_each_cell_task(context_, config_, order_.running(t), [&](const CellTask& task) {
      run_kernel(context_, kernel,
                 {.gate_order_bits = gates_in_order,
                  .gate_activation = static_cast<int>(config_.gate),
                  .candidate_activation = static_cast<int>(config_.candidate),
                  .cell_activation = static_cast<int>(config_.output),
                  .z_scales_state = config_.z_scales_state,
                  .from_input = task.gates(in.from_input, gates_of(cell)),
                  .from_state = task.gates(in.from_state, gates_of(cell)),
                  .state = task.units(in.state),
                  .extra = task.gates(in.extra, in.extras),
                  .first = task.units(first),
                  .second = task.units(second)});
    });
  };
  for (std::int64_t t = 0; t < order_.steps(); ++t) {
    const Rows h = order_.states_after(tape_.h, t);
    const Rows inner = order_.at(tape_.inner, t);
    first_gemm.multiply(order_.states_before(tape_.h, t), order_.at(tape_.from_state, t), biases[0]);
    if (config_.cell == Cell::gru_reset) {
      run_cell(Cell::gru_reset, t, inner, order_.at(tape_.z, t));
      second_gemm.multiply(inner, order_.at(tape_.from_inner, t), biases[1]);
      run_cell(Cell::gru_update, t, h, h);
    } else {
      run_cell(config_.cell, t, weights_.projection ? inner : h,
               config_.has_c() ? order_.states_after(tape_.c, t) : h);
      if (weights_.projection) second_gemm.multiply(inner, h);
    }
  }
}

}  // namespace raglan::gradients
