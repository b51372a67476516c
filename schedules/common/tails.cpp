#include "schedules/common/tails.h"

#include "generators/compiler/passes/overlapping_split.h"

namespace raglan::schedules {

using Halide::Stage;
using Halide::TailStrategy;
using Halide::Var;

Stage split_with_overlap(Stage stage, const Var& column, const Var& window, int size) {
  stage.split(column, window, column, size, TailStrategy::GuardWithIf);
  gen::shift_last_split_inwards(stage, window);
  return stage;
}

Stage in_overlapping_windows(const Stage& stage, const Var& column, const Var& window, int lanes) {
  return split_with_overlap(stage, column, window, lanes).vectorize(column);
}

Stage vectorize_with_overlapping_tail(Stage stage, const Var& column, const Halide::Expr& width, int widest) {
  const Var window("window");
  in_overlapping_windows(stage.specialize(width > 2 * widest), column, window, widest)
      .never_partition(window);
  for (int lanes = widest; lanes >= 1; lanes /= 2) {
    in_overlapping_windows(stage.specialize(width > lanes), column, window, lanes).unroll(window);
  }
  const Stage single = stage.specialize(width == 1);
  stage.specialize_fail("a row is empty");
  return single;
}

void sum_in_bands(Halide::Func out, Halide::Func sums, const std::vector<Halide::VarOrRVar>& order,
                  const Var& band, int widest, int lanes, int ratio, const std::vector<int>& dividing) {
  const Var column = order[0].var;
  const Halide::Expr width = out.output_buffers()[0].width();
  sums.store_in(Halide::MemoryType::Stack).update().reorder(column, sums.rvars()[0]);
  const auto use_band = [&](int columns, const Halide::Expr& when) {
    out.specialize(when)
        .split(column, band, column, columns, TailStrategy::ShiftInwards)
        .reorder(order)
        .never_partition_all();
    for (Stage stage : {Stage(out), Stage(sums), sums.update()}) {
      stage.specialize(when).vectorize(column, std::min(lanes, columns)).unroll(column);
    }
  };
  for (const int columns : dividing) use_band(columns, width % columns == 0);
  for (int columns = widest; columns > 1; columns /= ratio) use_band(columns, width >= columns);
  out.split(column, band, column, 1).reorder(order);
}

}  // namespace raglan::schedules
