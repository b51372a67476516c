// The CPU does not step a whole batch at once, which would dwindle to its longest sequence. A walker has a
// few slots, and puts the next sequence in each as soon as it is free. So every step is a product of about
// the same height, and threads that share a queue of sequences never wait for each other.
#pragma once

#include <atomic>

#include "generators/kernels/rnn/constants.h"
#include "runtime/kernels/gemm/tiled_gemm.h"
#include "runtime/kernels/rnn/job.h"

namespace raglan::recurrent {

/// The sequences that a pass has yet to start, longest first.
struct alignas(cache_line) Waiting {
  std::span<const std::int64_t> order;
  std::atomic<std::size_t> taken = 0;
};

/// Cuts a block of memory into arrays. Without memory, it only adds up their sizes.
class Arena {
 public:
  explicit Arena(std::byte* memory = nullptr) : memory_(memory) {}

  template <class T = std::byte>
  T* take(std::int64_t count) {
    const std::int64_t start =
        std::exchange(used_, used_ + rounded_up(count * std::int64_t{sizeof(T)}, cache_line));
    return memory_ != nullptr ? reinterpret_cast<T*>(memory_ + start) : nullptr;
  }
  [[nodiscard]] std::int64_t used() const { return used_; }

 private:
  std::byte* memory_;
  std::int64_t used_ = 0;
};

class RnnScheduler {
 public:
  static constexpr std::int64_t most_slots = 96;

  /// `helpers` share each step, by units.
  RnnScheduler(const Job& job, std::int64_t slots, Threads helpers, Arena& memory);

  /// Runs sequences until none is waiting.
  void run(const Pass& pass, Waiting& waiting);

 private:
  /// One row, and so one step of its sequence.
  struct Visit {
    std::int64_t sequence;
    std::int32_t row;
    std::int32_t rows_left;  ///< This one too.
    std::int32_t slot;
    bool is_first;
  };
  using Step = std::span<const Visit>;
  struct Units {
    std::int64_t first, count;
  };

  /// Lists the visits of as many steps as fit, and says how many steps they are.
  std::int64_t plan_steps(const Pass& pass, Waiting& waiting);
  void take_step(const Pass& pass, Step step);
  static std::byte* old_h(const Pass& pass, const Visit& visit);
  /// An LSTM's part of a step, and then any other cell's.
  void remember(const Pass& pass, Step step) const;
  void blend(const Pass& pass, Step step);
  void project(const Pass& pass, Step step);
  /// Makes `halfway_` the left operand.
  void turn_to_halfway(Step step);
  void copy_row(std::byte* from, std::byte* to, std::int64_t width) const;

  void multiply_and_update(const Pass& pass, Step step, Cell cell, int first_gate, const auto& places) const;
  void share_units(std::int64_t width, const auto& work) const;
  /// `rows` of `addresses_` times some units of some gates, into those of `out`.
  void multiply(std::int64_t rows, const Matrix& weights, const Matrix& bias, Units gates, Units units,
                Strided out) const;
  /// `places(visit, index)` gives the cell's state, its extra input and its two outputs.
  void update(const Pass& pass, Step step, Cell cell, int first_gate, Units units, const auto& places) const;

  const Job& job_;
  const RnnConfig& config_;
  const std::int64_t slots_, most_visits_;
  const int element_size_;
  const Threads helpers_;
  TiledGemm tiles_;
  const PatchCopy copy_;

  Visit* slot_;  ///< The next visit of each.
  Visit* visits_;
  std::int32_t* step_ends_;
  Address* addresses_;
  Strided from_input_;            ///< A row for each visit.
  Strided from_state_, halfway_;  ///< A row for each visit of a step.
  Strided kept_;                  ///< A row for each slot: c, or z between the halves of a step.
};

}  // namespace raglan::recurrent
