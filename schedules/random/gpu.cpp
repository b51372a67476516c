#include "schedules/grid.h"
#include "schedules/random/stages.h"

namespace raglan::schedules {
namespace {

/// A thread makes the four values of one counter. Half a warp stores each of them side by side.
Halide::LoopLevel thread_per_counter(auto& stages, Scheduler& scheduler) {
  const Halide::Var word("word");
  stages.out.split(stages.column, word, stages.column, stages.group_lanes)
      .reorder(word, stages.column)
      .unroll(word);
  thread_per_point(stages.out, {stages.column, stages.group}, scheduler);
  const Halide::LoopLevel thread(stages.out, stages.column);
  stages.values.compute_at(thread);
  return thread;
}

}  // namespace

void schedule_gpu(RandomStages stages, Scheduler& scheduler) {
  stages.words.compute_at(thread_per_counter(stages, scheduler)).unroll(stages.stream);
  for (Halide::Func& round : stages.rounds) round.compute_at(stages.words, stages.lane);
}

void schedule_gpu(RejectionStages stages, Scheduler& scheduler) { thread_per_counter(stages, scheduler); }

}  // namespace raglan::schedules
