// The weights of a recurrent operator or layer, whatever library they came from.
#pragma once

#include <raglan/choices.h>

#include <vector>

#include "generators/kernels/rnn/constants.h"
#include "runtime/core/memory.h"
#include "runtime/kernels/gemm/matrix.h"

namespace raglan::recurrent {

/// For each gate, in the order of `Cell`, its place in some layout.
using Places = std::array<int, 4>;
inline constexpr Places in_order{0, 1, 2, 3};

constexpr GateActivation activation_of(Nonlinearity nonlinearity) {
  return nonlinearity == Nonlinearity::relu ? GateActivation::relu : GateActivation::tanh;
}

/// All that the layers of a stack have in common.
struct RnnConfig {
  Cell cell = Cell::plain;  ///< `gru_reset` stands for both halves of its step.
  DType dtype = DType::float32;
  std::int64_t input = 0, hidden = 0;
  std::int64_t projection = 0;  ///< 0 for none.
  std::int64_t layers = 1;
  int directions = 1;
  bool is_reversed = false;  ///< For one direction.

  /// If the input is multiplied already, the places of its gates.
  std::optional<Places> given_places{};
  GateActivation gate = GateActivation::sigmoid;
  GateActivation candidate = GateActivation::tanh;
  GateActivation output = GateActivation::tanh;  ///< Of an LSTM's c.
  bool update_keeps = true;                      ///< A GRU's z weighs the old state.

  [[nodiscard]] bool has_c() const { return gates_of(cell) == 4; }
  [[nodiscard]] int gates() const { return cell == Cell::gru_reset ? 3 : gates_of(cell); }
  /// Whether a step has a second product, of what its cell gave.
  [[nodiscard]] bool has_halfway() const { return cell == Cell::gru_reset || projection > 0; }
  /// The width of h.
  [[nodiscard]] std::int64_t state() const { return projection > 0 ? projection : hidden; }
  [[nodiscard]] std::int64_t passes() const { return layers * directions; }
  [[nodiscard]] std::int64_t input_of(std::int64_t layer) const {
    return layer == 0 ? input : directions * state();
  }

  /// The kernels' argument, for the gates from `first` on.
  [[nodiscard]] int places(int first = 0) const;
};

/// The weights of one direction of one layer. Those that it lacks are empty. A vector is a matrix of one
/// term.
template <class Gates>
struct PassWeights {
  Gates input{}, state{};
  Gates input_bias{}, state_bias{};
  Gates peepholes{};  ///< For i, f and o.
  Matrix projection{};
};

/// A matrix for each gate, as the caller has them.
using Gates = std::vector<Matrix>;
using GivenWeights = PassWeights<Gates>;

/// The `count` gates that lie side by side in `all`.
Gates gates_in(const Matrix& all, int count, const Places& places = in_order);
/// Elements of a contiguous tensor, from `first` on, as a row-major matrix.
Matrix matrix_in(const Tensor& tensor, std::int64_t first, std::int64_t depth, std::int64_t width);

/// The weights, packed for one device in one block of memory. It never changes.
class Stack {
 public:
  /// `given` has each layer's directions in turn, forward first.
  Stack(const Context& context, const std::shared_ptr<Allocator>& allocator, const RnnConfig& config,
        std::span<const GivenWeights> given);

  const RnnConfig config;
  /// From a unit of one gate to that of the next, in the packed matrices and their products.
  const std::int64_t gate_stride;

  [[nodiscard]] const PassWeights<Matrix>& weights(std::int64_t pass) const { return passes_[pass]; }

 private:
  Block memory_;
  std::vector<PassWeights<Matrix>> passes_;
};

}  // namespace raglan::recurrent
