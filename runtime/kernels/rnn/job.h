#pragma once

#include "runtime/core/lod_levels.h"
#include "runtime/kernels/rnn/stack.h"

namespace raglan::recurrent {

/// Rows that are `stride` bytes apart. With a stride of 0, every index gives the same row.
struct Strided {
  std::byte* data = nullptr;
  std::int64_t stride = 0;

  static Strided of(Rows rows) { return {rows.data, rows.row_bytes()}; }
  [[nodiscard]] std::byte* row(std::int64_t index) const { return data + index * stride; }
};

/// One direction of one layer, over a batch.
struct Pass {
  const PassWeights<Matrix>& weights;
  const LowPrecisionPass& low_precision;
  bool is_reversed;
  Rows x;
  Strided out;
  Strided h_0, c_0;  ///< A row for each sequence.
  Strided h_n, c_n;  ///< Null if the caller does not want the final states.
};

/// One run of a stack of layers over a batch. The tensors are contiguous, have the stack's dtype, and have
/// had their shapes checked.
struct Job {
  const Stack& stack;
  const LodLevel& sequences;
  Rows x;
  const Tensor* h_0 = nullptr;  ///< Null for zeros.
  const Tensor* c_0 = nullptr;
  Rows out;
  const Tensor* h_n = nullptr;  ///< Null if it is not wanted. It may alias `h_0`.
  const Tensor* c_n = nullptr;
  /// If not null, receives every row's c. Only for an LSTM with one layer and one direction.
  std::byte* cells = nullptr;

  void run(const Context& context) const;

  // The rest is for the CPU and GPU implementations.

  /// The size of the buffer between layers. The layers alternate between that buffer and `out`, so that the
  /// last layer writes to `out`.
  [[nodiscard]] std::int64_t interlayer_bytes() const {
    return stack.config.layers > 1 ? out.count * out.row_bytes() : 0;
  }
  /// Copies the initial states to the final states, which is the right result for empty sequences. No output
  /// is written before this.
  void init_final_states(const Context& context) const;
  /// `zeros` is long enough for a row of c and for a row of h.
  [[nodiscard]] Pass pass(std::int64_t layer, int direction, std::byte* interlayer, std::byte* zeros) const;
};

/// Returns the indices of the non-empty sequences, longest first. `memory` needs room for two entries for
/// each sequence.
std::span<const std::int64_t> nonempty_longest_first(const LodLevel& sequences, std::int64_t* memory);

void run_on_cpu(const Context& context, const Job& job);

}  // namespace raglan::recurrent

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

[[gnu::weak]] void run_rnn(const Context& context, const recurrent::Job& job);

}  // namespace raglan::gpu
