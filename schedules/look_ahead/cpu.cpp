#include "schedules/look_ahead/spaces.h"
#include "schedules/look_ahead/stages.h"

namespace raglan::schedules {

// Going down a band of columns keeps its filter, and the rows that its taps share, in L1. The last band
// overlaps the one before.
void schedule_cpu(LookAheadStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::look_ahead_any);
  const Halide::Var column = stages.column;
  const Halide::Var band("band");
  const auto [inner, outer] =
      scheduler.knobs["down_first"] != 0 ? std::pair(stages.row, band) : std::pair(band, stages.row);
  const int lanes = scheduler.lanes(stages.sums.type());
  const Halide::Expr width = stages.out.output_buffer().width();
  const int widest = lanes * (stages.tuned ? scheduler.knobs["vectors_per_step"] : 2);
  stages.sums.compute_at(stages.out, inner).store_in(Halide::MemoryType::Stack);
  stages.sums.update().reorder(column, stages.tap);

  for (int columns = widest; columns >= 1; columns /= stages.tuned ? 2 : 8) {
    stages.out.specialize(width >= columns)
        .split(column, band, column, columns, Halide::TailStrategy::ShiftInwards)
        .reorder(column, inner, outer)
        .never_partition_all();
    for (Halide::Stage stage :
         {Halide::Stage(stages.out), Halide::Stage(stages.sums), stages.sums.update()}) {
      stage.specialize(width >= columns).vectorize(column, std::min(lanes, columns)).unroll(column);
    }
  }
  stages.out.split(column, band, column, 1).reorder(column, inner, outer);
}

}  // namespace raglan::schedules
