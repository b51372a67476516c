// The weights of a recurrent operator or layer, whatever library they came from.
#pragma once

#include <raglan/choices.h>

#include <vector>

#include "generators/kernels/rnn/variants.h"
#include "runtime/core/memory.h"
#include "runtime/kernels/gemm/low_precision.h"

namespace raglan::recurrent {

/// The position of each gate in some weight layout. It is indexed in the kernels' order: i, f, g, o for an
/// LSTM, and r, z, n for a GRU.
using GateOrder = std::array<int, 4>;
inline constexpr GateOrder default_gate_order{0, 1, 2, 3};

constexpr GateActivation activation_of(Nonlinearity nonlinearity) {
  return nonlinearity == Nonlinearity::relu ? GateActivation::relu : GateActivation::tanh;
}

/// The settings that all the layers of a stacked RNN share.
struct RnnConfig {
  /// `gru_reset` means a `gru_reset` half-step followed by a `gru_update` half-step.
  Cell cell = Cell::plain;
  DType dtype = DType::float32;
  std::int64_t input = 0, hidden = 0;
  std::int64_t projection = 0;  ///< 0 for none.
  std::int64_t layers = 1;
  int directions = 1;
  bool is_reversed = false;  ///< Only for an RNN with one direction.

  /// Set if the input has already been multiplied by the input weights. It gives the order of the input's
  /// gates.
  std::optional<GateOrder> precomputed_gates{};
  GateActivation gate = GateActivation::sigmoid;
  GateActivation candidate = GateActivation::tanh;
  GateActivation output = GateActivation::tanh;  ///< Applied to an LSTM's c.
  bool z_scales_state = true;  ///< Whether a GRU's z multiplies the old state, rather than the candidate.

  [[nodiscard]] bool has_c() const { return gates_of(cell) == 4; }
  [[nodiscard]] int gates() const { return cell == Cell::gru_reset ? 3 : gates_of(cell); }
  /// Whether each step has a second GEMM, whose left operand is the cell's output.
  [[nodiscard]] bool has_second_gemm() const { return cell == Cell::gru_reset || projection > 0; }
  /// The width of h.
  [[nodiscard]] std::int64_t state() const { return projection > 0 ? projection : hidden; }
  [[nodiscard]] std::int64_t passes() const { return layers * directions; }
  [[nodiscard]] std::int64_t input_of(std::int64_t layer) const {
    return layer == 0 ? input : directions * state();
  }

  /// Encodes the positions of the input's gates, from gate `first` on, in two bits each. This is the kernels'
  /// `gate_order_bits` argument.
  [[nodiscard]] int gate_order_bits(int first = 0) const;
};

/// The weights of one pass, which is one direction of one layer. Absent weights are empty, and a vector is
/// stored as a matrix with K = 1.
template <class Gates>
struct PassWeights {
  Gates input{}, state{};
  Gates input_bias{}, state_bias{};
  Gates peepholes{};  ///< For i, f and o.
  Matrix projection{};
};

/// A view of each gate's matrix in the caller's tensors.
using Gates = std::vector<Matrix>;
using GivenWeights = PassWeights<Gates>;

/// Splits the columns of `all` into `count` gates, and returns them in the kernels' order.
Gates gates_in(const Matrix& all, int count, const GateOrder& gate_order = default_gate_order);
/// Views a contiguous tensor, from element `first` on, as a row-major matrix.
Matrix matrix_in(const Tensor& tensor, std::int64_t first, std::int64_t k_size, std::int64_t width);

/// A pass's matrices in a lower precision. Its `PassWeights` then has only the vectors. In `float32` these
/// are null.
struct LowPrecisionPass {
  std::unique_ptr<const LowPrecisionWeights> input, state, projection;
};

/// The weights of all layers and directions, packed for one device. They are immutable.
class Stack {
 public:
  /// `given` is ordered by layer and then by direction, forward first. If there is a `packer`, it packs the
  /// matrices that the GEMMs read.
  Stack(const Context& context, const std::shared_ptr<Allocator>& allocator, const RnnConfig& config,
        std::span<const GivenWeights> given, const WeightPacker* packer = nullptr);

  const RnnConfig config;
  /// The number of columns from one gate to the next, in the packed matrices and in the GEMMs' outputs.
  const std::int64_t gate_stride;

  [[nodiscard]] const PassWeights<Matrix>& weights(std::int64_t pass) const { return passes_[pass]; }
  [[nodiscard]] const LowPrecisionPass& low_precision(std::int64_t pass) const {
    return low_precision_[pass];
  }
  /// The memory that any of the low-precision GEMMs needs for converting `rows` rows.
  [[nodiscard]] std::int64_t converted_bytes(std::int64_t rows) const;

 private:
  Block memory_;
  std::vector<PassWeights<Matrix>> passes_;
  std::vector<LowPrecisionPass> low_precision_;
};

}  // namespace raglan::recurrent
