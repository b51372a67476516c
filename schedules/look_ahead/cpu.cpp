#include "schedules/look_ahead/stages.h"

namespace raglan::schedules {

constexpr Knob most_vectors{"most_vectors", 8, 1, 8};

// Going down a band of columns keeps its filter, and the rows that its taps share, in L1. The last band
// overlaps the one before.
void schedule_cpu(LookAheadStages stages, Scheduler& scheduler) {
  scheduler.knobs.set_task_bytes(512 << 10);
  const Halide::Var column = stages.column;
  const Halide::Var band("band");
  const int lanes = scheduler.lanes(stages.sums.type());
  const Halide::Expr width = stages.out.output_buffer().width();
  const int widest = lanes * (stages.tuned ? scheduler.knobs[most_vectors] : 2);
  stages.sums.compute_at(stages.out, stages.row).store_in(Halide::MemoryType::Stack);
  stages.sums.update().reorder(column, stages.tap);

  for (int columns = widest; columns >= 1; columns /= stages.tuned ? 2 : 8) {
    stages.out.specialize(width >= columns)
        .split(column, band, column, columns, Halide::TailStrategy::ShiftInwards)
        .reorder(column, stages.row, band)
        .never_partition_all();
    for (Halide::Stage stage :
         {Halide::Stage(stages.out), Halide::Stage(stages.sums), stages.sums.update()}) {
      stage.specialize(width >= columns).vectorize(column, std::min(lanes, columns)).unroll(column);
    }
  }
  stages.out.split(column, band, column, 1).reorder(column, stages.row, band);
}

}  // namespace raglan::schedules
