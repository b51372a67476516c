#pragma once

#include <array>

#include "runtime/dispatch/rows.h"
#include "runtime/gradients/common/host.h"

namespace raglan::gradients {

/// The order in which training keeps the rows of a recurrent layer: by time step, and within a step by rank,
/// longest sequence first. So each step is a dense matrix, and the step after it continues its first rows.
///
/// An array of states has the initial state of each rank, and then the state after each row. The tables are
/// columns of `int32` on the context's device.
struct TimeMajor {
  TimeMajor(const Context& context, const LodLevel& level);

  [[nodiscard]] std::int64_t steps() const { return std::ssize(starts) - 1; }
  [[nodiscard]] std::int64_t rows() const { return starts.back(); }
  [[nodiscard]] std::int64_t running(std::int64_t t) const { return starts[t + 1] - starts[t]; }

  [[nodiscard]] Rows at(const Tensor& all, std::int64_t t) const {
    return Rows::of(all).slice(starts[t], starts[t + 1]);
  }
  [[nodiscard]] Rows states_after(const Tensor& states, std::int64_t t) const {
    return Rows::of(states).slice(batch + starts[t], batch + starts[t + 1]);
  }
  [[nodiscard]] Rows states_before(const Tensor& states, std::int64_t t) const {
    return (t == 0 ? Rows::of(states) : states_after(states, t - 1)).slice(0, running(t));
  }

  std::int64_t batch;
  std::vector<std::int64_t> starts;  ///< The first row of each step, and then the number of rows.
  Tensor sequence_of_rank, rank_of_sequence;
  Tensor final_state;     ///< For each sequence, its place in an array of states.
  Tensor previous_state;  ///< For each time-major row.
  // These two have the forward direction first. The reverse one starts at each sequence's last row.
  std::array<Tensor, 2> batch_row, time_major_row;
};

}  // namespace raglan::gradients
