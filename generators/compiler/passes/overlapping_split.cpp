#include "generators/compiler/passes/overlapping_split.h"

#include <stdexcept>

#include "generators/interface/text/text.h"

namespace raglan::gen {

using Halide::TailStrategy;
using namespace Halide::Internal;

void shift_last_split_inwards(Halide::Stage& stage, const Halide::Var& outer) {
  // Halide gives only const access to a stage's schedule.
  std::vector<Split>& splits = const_cast<StageSchedule&>(stage.get_schedule()).splits();
  if (splits.empty() || splits.back().split_type != Split::SplitVar ||
      splits.back().tail != TailStrategy::GuardWithIf || !splits.back().outer.ends_with("." + outer.name())) {
    throw std::logic_error(
        format("the last split of $ is not a guarded one with the outer loop $", stage.name(), outer.name()));
  }
  splits.back().tail = TailStrategy::ShiftInwards;
}

}  // namespace raglan::gen
