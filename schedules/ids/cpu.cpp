#include "schedules/ids/knobs.h"
#include "schedules/ids/stages.h"

namespace raglan::schedules {

// Each vector lane takes a row, and each token is broadcast.
void schedule_cpu(MarkStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::ids_marks);
  const Halide::Var row = stages.row;
  const Halide::Var window("window");
  const int lanes = scheduler.lanes(Halide::Int(32));
  const int rows = lanes * scheduler.knobs["vectors_per_step"];
  const Halide::Expr fills_one = stages.marks.output_buffer().width() >= rows;
  stages.found.compute_at(stages.marks, window).store_in(Halide::MemoryType::Stack);
  stages.found.update().reorder(row, stages.found.rvars()[0]);

  stages.marks.specialize(fills_one)
      .split(row, window, row, rows, Halide::TailStrategy::ShiftInwards)
      .never_partition_all();
  for (Halide::Stage stage :
       {Halide::Stage(stages.marks), Halide::Stage(stages.found), stages.found.update()}) {
    stage.specialize(fills_one).vectorize(row, lanes).unroll(row);
  }
  stages.marks.split(row, window, row, 1);
}

// Two rows may update the same column, so only the widening and the narrowing of whole rows are vectorized.
void schedule_cpu(ScatterSumsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::ids_sums);
  if (!stages.widens_all) return;
  const Halide::Expr width = stages.out.output_buffer().width();
  const int lanes = scheduler.lanes(stages.out.type());
  const int step = lanes * scheduler.knobs["vectors_per_step"];
  for (Halide::Func stage : {stages.sums, stages.out}) {
    if (step > lanes) {
      stage.specialize(width >= step).vectorize(stages.column, step, Halide::TailStrategy::ShiftInwards);
    }
    stage.specialize(width >= lanes).vectorize(stages.column, lanes, Halide::TailStrategy::ShiftInwards);
  }
  stages.sums.update().unscheduled();
}

}  // namespace raglan::schedules
