#include "schedules/common/tails.h"
#include "schedules/row_conv/knobs.h"
#include "schedules/row_conv/stages.h"

namespace raglan::schedules {

// Going down a band of columns keeps the band's filter in L1, together with the input rows that neighbouring
// outputs share.
void schedule_cpu(RowConvStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::row_conv_any);
  const Halide::Var band("band");
  const auto [inner, outer] =
      scheduler.knobs["down_first"] != 0 ? std::pair(stages.row, band) : std::pair(band, stages.row);
  const int lanes = scheduler.lanes(stages.sums.type());
  const int widest = lanes * (stages.tuned ? scheduler.knobs["vectors_per_step"] : 2);
  stages.sums.compute_at(stages.out, inner);
  sum_in_bands(stages.out, stages.sums, {stages.column, inner, outer}, band, widest, lanes,
               stages.tuned ? 2 : 8);
}

}  // namespace raglan::schedules
