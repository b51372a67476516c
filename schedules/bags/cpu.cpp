#include <ranges>
#include <vector>

#include "generators/compiler/passes/prefetch.h"
#include "schedules/bags/knobs.h"
#include "schedules/bags/stages.h"
#include "schedules/common/tails.h"

namespace raglan::schedules {

// The totals for a band of columns stay in registers. Any row may be the last in the table, so no load may
// pass the end of a row, and the last band overlaps the one before. Prefetches run on into the following
// bags.
void schedule_cpu(BagStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::bags_any);
  const Halide::Expr width = stages.out.output_buffer().width();
  const int lanes = scheduler.lanes(stages.total.type());
  // On old CPUs, a band of every width would double the code and gain the least.
  const bool tuned = stages.tuned && !scheduler.is_fallback();
  const int vectors = tuned ? scheduler.registers() / 2 : stages.tuned ? 4 : 2;
  const int widest = lanes * std::min(scheduler.knobs["vectors_per_step"], vectors);
  // A row arrives soonest when it is read in one piece. A band of most of the registers does that for the
  // usual widths of embeddings, but at other widths it would read much of each row twice. For 16-bit tables
  // such bands would add 50 kB of conversions.
  std::vector<int> dividing;
  if (tuned && stages.table.type().bits() == 32) {
    dividing = {lanes * scheduler.registers() * 3 / 4, lanes * scheduler.registers() / 2};
  }
  std::erase(dividing, widest);
  const Halide::Var band("band");
  stages.total.compute_at(stages.out, band);
  sum_in_bands(stages.out, stages.total, {stages.column, band, stages.segment}, band, widest, lanes,
               tuned ? 2 : 4, dividing);

  Halide::Expr band_width = clamp(width, 16, widest);
  for (const int columns : std::views::reverse(dividing)) {
    band_width = select(width % columns == 0, columns, band_width);
  }
  const int ahead = scheduler.knobs["prefetch_bytes"] / stages.table.type().bytes();
  gen::prefetch_past_the_end(scheduler.pipeline, stages.table.name(), stages.step,
                             ahead > 0 ? ahead / band_width + 1 : 0);
}

}  // namespace raglan::schedules
