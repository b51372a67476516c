#include "schedules/common/gpu_vectors.h"
#include "schedules/row_moves/knobs.h"
#include "schedules/row_moves/stages.h"

namespace raglan::schedules {

void schedule_gpu(GatherRowsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_any_on_gpu);
  const std::vector<Halide::Var> position = stages.out.args();
  thread_per_vector(stages.out, {position.begin(), position.end()}, {stages.x, stages.out.output_buffer()},
                    wide_lanes(stages.out.type()), scheduler);
}

void schedule_gpu(ScatterRowsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_any_on_gpu);
  // Halide cannot know that the indices differ.
  const Halide::Stage move = stages.out.update().reorder(stages.column, stages.row).allow_race_conditions();
  thread_per_vector(move, {stages.column, stages.row}, {stages.x, stages.out.output_buffer()},
                    wide_lanes(stages.out.type()), scheduler);
}

void schedule_gpu(ComputedRowsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_any_on_gpu);
  map_in_vectors(stages.out, {}, scheduler);
}

void schedule_gpu(SpreadStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_any_on_gpu);
  thread_per_point(stages.out, {stages.column, stages.row}, scheduler);
}

// A warp's rows take the same path through the search until its last steps, so most of the warp's loads are
// broadcasts.
void schedule_gpu(LocateRowsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_any_on_gpu);
  thread_per_point(stages.out, {stages.row}, scheduler);
  stages.group.compute_at(stages.out, stages.row);
}

void schedule_gpu(RaggedRowsStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_moves_any_on_gpu);
  // Halide cannot know that the rows store to different places.
  thread_per_point(stages.out.update().allow_race_conditions(), {stages.row}, scheduler);
  for (Halide::Func& local : stages.locals) local.compute_at(stages.out, stages.row);
}

}  // namespace raglan::schedules
