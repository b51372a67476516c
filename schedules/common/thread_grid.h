#pragma once

#include <Halide.h>

#include <array>

#include "schedules/common/grid.h"

namespace raglan::schedules {

/// The threads of a GPU block that multiplies tiles in shared memory, `across` by `down`.
///
/// The block's dimensions are (pair, x, y). The two threads of a pair have the same `x`, and so read the same
/// columns, and shared memory can serve both with one broadcast.
class ThreadGrid {
 public:
  ThreadGrid(int across, int down) : across_(across), down_(down) {}

  [[nodiscard]] std::array<Halide::Expr, 3> extents() const;
  /// The innermost loop over threads. A stage that is computed at this loop is private to a thread.
  [[nodiscard]] static Halide::Var innermost() { return {"pair"}; }

  /// Gives each thread `rows_per_thread` adjacent rows, and one value of the loop `x`. Inside a thread the
  /// loops are `inner`, and `outer` are outside the threads.
  static void assign_rows(Halide::Stage stage, const Halide::Var& x, const Halide::VarOrRVar& row,
                          int rows_per_thread, const Loops& inner, const Loops& outer = {});

  /// Assigns the iterations of the loop `points` to all the threads in turn, so that a warp takes
  /// neighbouring points. The loops `inner` stay inside a thread.
  void round_robin(Halide::Stage stage, const Halide::Var& points, const Loops& inner = {}) const;

 private:
  int across_, down_;
};

}  // namespace raglan::schedules
