#pragma once

#include "runtime/core/lod_levels.h"
#include "runtime/kernels/rnn/stack.h"

namespace raglan::recurrent {

/// Rows that are `stride` bytes apart. With a stride of 0 they are all one.
struct Strided {
  std::byte* data = nullptr;
  std::int64_t stride = 0;

  static Strided of(Rows rows) { return {rows.data, rows.row_bytes()}; }
  [[nodiscard]] std::byte* row(std::int64_t index) const { return data + index * stride; }
};

/// One direction of one layer, over a batch.
struct Pass {
  const PassWeights<Matrix>& weights;
  bool is_reversed;
  Rows x;
  Strided out;
  Strided h_0, c_0;  ///< A row for each sequence.
  Strided h_n, c_n;  ///< Null if they are not wanted.
};

/// A stack over a batch. The tensors are contiguous, of its dtype, and of the shapes that it needs.
struct Job {
  const Stack& stack;
  const LodLevel& sequences;
  Rows x;
  const Tensor* h_0 = nullptr;  ///< Null for zeros.
  const Tensor* c_0 = nullptr;
  Rows out;
  const Tensor* h_n = nullptr;  ///< Null if it is not wanted. It may be `h_0`.
  const Tensor* c_n = nullptr;
  std::byte* cells = nullptr;  ///< Where an LSTM of one pass leaves every row's c, if that is wanted.

  void run(const Context& context) const;

  // For the engine of each device.

  /// What lies between the layers. Every other one writes to `out`.
  [[nodiscard]] std::int64_t bytes_between() const {
    return stack.config.layers > 1 ? out.count * out.row_bytes() : 0;
  }
  /// Gives every sequence its initial state as its final one, which is right for those that are empty. This
  /// is the first write.
  void start(const Context& context) const;
  /// `zeros` has a row of c, and of h.
  [[nodiscard]] Pass pass(std::int64_t layer, int direction, std::byte* between, std::byte* zeros) const;
};

/// Those that have rows, longest first. `memory` holds all the sequences twice.
std::span<const std::int64_t> ranked(const LodLevel& sequences, std::int64_t* memory);

/// The CPU's engine.
void run_on_cpu(const Context& context, const Job& job);

}  // namespace raglan::recurrent

namespace raglan::gpu {

[[gnu::weak]] void run_rnn(const Context& context, const recurrent::Job& job);

}  // namespace raglan::gpu
