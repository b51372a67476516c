// The equations of the recurrent cells, for one hidden unit of one row.
#pragma once

#include <functional>

#include "generators/compiler/passes/multiply_add.h"
#include "generators/kernels/rnn/variants.h"
#include "generators/support/activation.h"
#include "generators/support/kernel.h"
#include "generators/support/literal.h"
#include "generators/support/storage.h"

namespace raglan::gen {

inline constexpr std::array all_cells{Cell::lstm,      Cell::peephole_lstm, Cell::gru,
                                      Cell::gru_reset, Cell::gru_update,    Cell::plain};

inline Key key_of(Cell cell) {
  return enum_key("Cell", {"lstm", "peephole_lstm", "gru", "gru_reset", "gru_update", "plain"}, cell);
}

/// Returns a kernel with a variant for each cell. Only the cells of Paddle's operators have `float64`
/// variants.
template <class Generator>
Kernel for_each_cell(const std::string& name) {
  Kernel kernel{.name = name, .outputs = {"first", "second"}};
  for (const Cell cell : all_cells) {
    kernel.add_as<Generator>({key_of(DType::float32), key_of(cell)}, DType::float32, cell);
    if (cell == Cell::gru || cell == Cell::plain) continue;
    kernel.add_as<Generator>({key_of(DType::float64), key_of(cell)}, DType::float64, cell);
  }
  return kernel;
}

/// Kernels that hold a cell start with these arguments.
template <class Self>
class CellKernel : public KernelGenerator<Self> {
 public:
  CellKernel(DType dtype, Cell cell) : dtype_(dtype), cell_(cell) {}

  // Two bits for each gate, which give its position in the gate order of the input.
  Halide::GeneratorInput<int> gate_order_bits{"gate_order_bits"};
  Halide::GeneratorInput<int> gate_activation{"gate_activation"};
  Halide::GeneratorInput<int> candidate_activation{"candidate_activation"};
  Halide::GeneratorInput<int> cell_activation{"cell_activation"};
  // If true, a GRU's update gate z multiplies the old state. Otherwise it multiplies the candidate.
  Halide::GeneratorInput<bool> z_scales_state{"z_scales_state"};

 protected:
  /// The inputs for one hidden unit. `from_state` gives a decoded number, and the others give stored words.
  struct CellInputs {
    std::function<Expr(const Expr& place)> from_input;
    std::function<Expr(int gate)> from_state;
    Expr state;  ///< An LSTM's c, or a GRU's h.
    /// The peephole weights or, for `gru_update`, the z that `gru_reset` stored.
    std::function<Expr(int index)> extra;
  };

  /// Returns (h, c) for an LSTM, (r h, z) for `gru_reset`, and only h for the other cells.
  [[nodiscard]] Halide::Tuple next_state(const CellInputs& unit) const {
    const auto from_input = [&](int gate) {
      return decode(dtype_, unit.from_input((gate_order_bits >> 2 * gate) & 3));
    };
    const auto sum = [&](int gate) { return from_input(gate) + unit.from_state(gate); };
    const auto gate = [&](const Expr& x) { return activate_gate(gate_activation, x); };
    const auto candidate = [&](const Expr& x) { return activate_gate(candidate_activation, x); };
    const Expr state = decode(dtype_, unit.state);
    const auto blend = [&](const Expr& z, const Expr& n) {
      const Expr rest = literal(z.type(), 1) - z;
      return z * select(z_scales_state, state, n) + rest * select(z_scales_state, n, state);
    };
    const auto with_peephole = [&](const Expr& x, int index, const Expr& c) {
      return cell_ == Cell::peephole_lstm ? x + decode(dtype_, unit.extra(index)) * c : x;
    };
    const auto results = [&](const Expr& first, const Expr& second = {}) {
      return Halide::Tuple(encode(dtype_, first), encode(dtype_, second.defined() ? second : first));
    };

    switch (cell_) {
      case Cell::lstm:
      case Cell::peephole_lstm: {
        const auto gated = [&](const Expr& gate_input, const Expr& which, const Expr& x) {
          return (gate_ratio(gate_activation, gate_input) * gate_ratio(which, x)).value();
        };
        const Expr c = gate(with_peephole(sum(1), 1, state)) * state +
                       gated(with_peephole(sum(0), 0, state), candidate_activation, sum(2));
        return results(gated(with_peephole(sum(3), 2, c), cell_activation, c), c);
      }
      case Cell::gru:
        return results(blend(gate(sum(1)), candidate(from_input(2) + gate(sum(0)) * unit.from_state(2))));
      case Cell::gru_reset: return results(gate(sum(0)) * state, gate(sum(1)));
      case Cell::gru_update: return results(blend(decode(dtype_, unit.extra(0)), candidate(sum(0))));
      case Cell::plain: break;
    }
    return results(candidate(sum(0)));
  }

  /// Whether `next_state` has two results. If not, it returns its one result twice.
  [[nodiscard]] bool has_second() const { return gates_of(cell_) % 2 == 0; }

  /// Whether the activations are sigmoid, tanh and tanh, as in nearly every layer.
  [[nodiscard]] Expr has_default_activations() const {
    return is_activation(gate_activation, "sigmoid") && is_activation(candidate_activation, "tanh") &&
           is_activation(cell_activation, "tanh");
  }

  DType dtype_;
  Cell cell_;
};

}  // namespace raglan::gen
