// The CPU does not advance a whole batch in lockstep, because the batch would shrink until only its longest
// sequence is left. A scheduler has a few slots instead, and starts the next sequence in a slot as soon as
// the slot is free. So every step is a GEMM with about the same number of rows, and threads that share a
// queue of sequences never wait for each other.
#pragma once

#include <atomic>

#include "generators/kernels/rnn/variants.h"
#include "runtime/kernels/gemm/tiled_gemm.h"
#include "runtime/kernels/rnn/job.h"

namespace raglan::recurrent {

/// The sequences that a pass has yet to start, longest first.
struct alignas(cache_line) SequenceQueue {
  std::span<const std::int64_t> order;
  std::atomic<std::size_t> taken = 0;
};

/// A bump allocator over one block of memory. Given no memory, it only adds up the sizes.
class Arena {
 public:
  explicit Arena(std::byte* memory = nullptr) : memory_(memory) {}

  template <class T = std::byte>
  T* take(std::int64_t count) {
    const std::int64_t start =
        std::exchange(used_, used_ + round_up(count * std::int64_t{sizeof(T)}, cache_line));
    return memory_ != nullptr ? reinterpret_cast<T*>(memory_ + start) : nullptr;
  }
  [[nodiscard]] std::int64_t used() const { return used_; }

 private:
  std::byte* memory_;
  std::int64_t used_ = 0;
};

class RnnScheduler {
 public:
  static constexpr std::int64_t max_slots = 96;

  /// `step_threads` split the hidden units of each step among them.
  RnnScheduler(const Job& job, std::int64_t slots, Threads step_threads, Arena& memory);

  /// Runs sequences until the queue is empty.
  void run(const Pass& pass, SequenceQueue& queue);

 private:
  /// One time step of one sequence, which is one row of the input.
  struct StepEntry {
    std::int64_t sequence;
    std::int32_t row;
    std::int32_t rows_left;  ///< Includes this row.
    std::int32_t slot;
    bool is_first;
  };
  using Step = std::span<const StepEntry>;
  struct Units {
    std::int64_t first, count;
  };
  /// One GEMM's weights. `matrix` is empty if they are in a lower precision.
  struct Weights {
    const Matrix& matrix;
    const LowPrecisionWeights* low_precision;
    const std::byte* bias;
  };

  /// Fills `entries_` with as many steps as fit, and returns the number of steps.
  std::int64_t plan_steps(const Pass& pass, SequenceQueue& queue);
  void take_step(const Pass& pass, Step step);
  static std::byte* old_h(const Pass& pass, const StepEntry& entry);
  void lstm_step(const Pass& pass, Step step) const;
  void gru_or_plain_step(const Pass& pass, Step step);
  void project(const Pass& pass, Step step);
  /// Points `addresses_` at `intermediate_`, which makes it the left operand of the next GEMM.
  void use_intermediate_as_operand(Step step);
  void copy_row(std::byte* from, std::byte* to, std::int64_t width) const;

  void multiply_and_update(const Pass& pass, Step step, Cell cell, int first_gate,
                           const auto& pointers_for) const;
  void split_units(std::int64_t width, const auto& work) const;
  /// Converts the first `rows` rows in `addresses_`, if the weights need that. The threads then share the
  /// result.
  void convert_rows(std::int64_t rows, const Weights& weights) const;
  /// Multiplies those rows by the weight columns for `units` of each of `gates`,
  /// and writes the same columns of `out`.
  void multiply(std::int64_t rows, const Weights& weights, Units gates, Units units, Strided out) const;
  /// Runs the cell kernel on each row of the step. `pointers_for(entry, index)` returns the addresses of the
  /// cell's state, its extra input and its two outputs.
  void update(const Pass& pass, Step step, Cell cell, int first_gate, Units units,
              const auto& pointers_for) const;

  const Job& job_;
  const RnnConfig& config_;
  const std::int64_t slots_, max_entries_;
  const int element_size_;
  const Threads step_threads_;
  TiledGemm gemm_;
  const TileCopy copy_;

  StepEntry* slot_;  ///< The next entry of each slot.
  StepEntry* entries_;
  std::int32_t* step_ends_;
  Address* addresses_;
  std::byte* converted_;
  Strided from_input_;                 ///< The input GEMM's output, with a row for each of `entries_`.
  Strided from_state_, intermediate_;  ///< A row for each entry of the current step.
  Strided carry_;  ///< A row for each slot: an LSTM's c, or a GRU's z between the two halves of a step.
};

}  // namespace raglan::recurrent
