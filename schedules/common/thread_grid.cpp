#include "schedules/common/thread_grid.h"

namespace raglan::schedules {
namespace {

constexpr int pair_size = 2;

void run_on_threads(Halide::Stage stage, Loops inner, const Loops& threads, const Loops& outer) {
  for (const Loops& more : {threads, outer}) inner.insert(inner.end(), more.begin(), more.end());
  stage.reorder(inner).gpu_threads(threads[0], threads[1], threads[2]).never_partition_all();
}

}  // namespace

std::array<Halide::Expr, 3> ThreadGrid::extents() const { return {pair_size, across_, down_ / pair_size}; }

void ThreadGrid::assign_rows(Halide::Stage stage, const Halide::Var& x, const Halide::VarOrRVar& row,
                             int rows_per_thread, const Loops& inner, const Loops& outer) {
  const Halide::VarOrRVar pair(innermost().name(), row.is_rvar);
  const Halide::VarOrRVar y("y", row.is_rvar);
  stage.split(row, y, row, rows_per_thread).split(y, y, pair, pair_size);
  run_on_threads(stage, inner, {pair, x, y}, outer);
}

void ThreadGrid::round_robin(Halide::Stage stage, const Halide::Var& points, const Loops& inner) const {
  const Halide::Var pair = innermost();
  const Halide::Var x("x");
  const Halide::Var y("y");
  stage.split(points, points, y, across_ * down_, Halide::TailStrategy::GuardWithIf)
      .split(y, y, pair, pair_size)
      .split(y, y, x, across_)
      .unroll(points);
  Loops in_thread = inner;
  in_thread.emplace_back(points);
  run_on_threads(stage, in_thread, {pair, x, y}, {});
}

}  // namespace raglan::schedules
