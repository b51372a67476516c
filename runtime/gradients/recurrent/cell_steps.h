// What the forward and the backward pass of a recurrent layer launch in each time step.
#pragma once

#include "runtime/dispatch/launch.h"
#include "runtime/gradients/recurrent/packed_matrix.h"
#include "runtime/gradients/recurrent/pass.h"

namespace raglan::gradients {

/// A cell kernel's view of a step's rows, which consist of blocks of `hidden` units.
struct CellOperand {
  CellOperand(Rows rows, std::int64_t first_column = 0)
      : data(rows.data + first_column * rows.element_size()), row_stride(rows.width) {}
  /// One row that serves for all.
  static CellOperand repeated(const Tensor& row) {
    return Rows{TensorInternals::bytes(row), row.dtype(), 1, 0};
  }

  std::byte* data;
  std::int64_t row_stride;
};

/// Some rows of a step, which one call of a cell kernel takes.
struct CellTask {
  [[nodiscard]] Buffer units(CellOperand of) const {
    return {start(of), size, {hidden, 1}, {count, of.row_stride}};
  }
  [[nodiscard]] Buffer gates(CellOperand of, int gates) const { return blocks(of, {gates, hidden}); }
  /// For a result that has one value for all the gates.
  [[nodiscard]] Buffer shared_by(CellOperand of, int gates) const { return blocks(of, {gates, 0}); }

  std::int64_t hidden, first, count;
  int size;

 private:
  [[nodiscard]] std::byte* start(CellOperand of) const { return of.data + first * of.row_stride * size; }
  [[nodiscard]] Buffer blocks(CellOperand of, Buffer::Dimension each) const {
    return {start(of), size, {hidden, 1}, each, {count, of.row_stride}};
  }
};

void for_each_cell_task(const Context& context, const recurrent::RnnConfig& config, std::int64_t rows,
                        const auto& run) {
  constexpr std::int64_t units_per_task = 1024;
  for_each_task(context, {nullptr, config.dtype, rows, config.hidden},
                grain_of(units_per_task, config.hidden),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                  run(CellTask{config.hidden, begin, end - begin, size_of(config.dtype)});
                });
}

/// The four inputs of a cell, which both of its kernels read.
struct CellInputs {
  /// Those of `cell` at step `t`. A GRU with two GEMMs has two cells in each step.
  CellInputs(Cell cell, const recurrent::RnnConfig& config, const TimeMajor& order,
             const PassTensors& weights, const Tape& tape, std::int64_t t)
      : from_input(order.at(tape.from_input, t), cell == Cell::gru_update ? 2 * config.hidden : 0),
        from_state(order.at(cell == Cell::gru_update ? tape.from_inner : tape.from_state, t)),
        state(order.states_before(config.has_c() ? tape.c : tape.h, t)),
        extra(cell == Cell::gru_update ? order.at(tape.z, t)
              : weights.peepholes      ? CellOperand::repeated(*weights.peepholes)
                                       : state),
        extras(weights.peepholes ? 3 : 1) {}

  CellOperand from_input, from_state, state, extra;
  int extras;
};

/// The kernels' `gate_order_bits` for gates that are already in their order.
inline constexpr int gates_in_order = 0b11'10'01'00;

}  // namespace raglan::gradients
