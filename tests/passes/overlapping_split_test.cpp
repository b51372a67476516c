#include "generators/compiler/passes/overlapping_split.h"

#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

/// Counts how many times the update visits each element.
struct Visits {
  Visits() {
    count(x) = 0;
    count(x) += 1;
  }

  Var x{"x"}, window{"window"};
  Func count{"count"};
};

TEST(OverlappingSplit, TheLastWindowOverlapsTheOneBefore) {
  Visits visits;
  Stage update = visits.count.update().split(visits.x, visits.window, visits.x, 4, TailStrategy::GuardWithIf);
  shift_last_split_inwards(update, visits.window);
  EXPECT_THAT(elements_of<int>(visits.count.realize({6}, jit_target())), ElementsAre(1, 1, 2, 2, 1, 1));
}

TEST(OverlappingSplit, HalideRefusesItInAnUpdate) {
  Visits visits;
  EXPECT_THROW(visits.count.update().split(visits.x, visits.window, visits.x, 4, TailStrategy::ShiftInwards),
               CompileError);
}

TEST(OverlappingSplit, FailsOnAnyOtherSplit) {
  Visits visits;
  Stage update = visits.count.update();
  const auto shift = [&] { shift_last_split_inwards(update, visits.window); };
  EXPECT_THAT(shift, fails_with("the last split"));
  update.split(visits.x, visits.window, visits.x, 4, TailStrategy::RoundUp);
  EXPECT_THAT(shift, fails_with("the last split"));
  update.split(visits.x, Var("other"), visits.x, 2, TailStrategy::GuardWithIf);
  EXPECT_THAT(shift, fails_with("the last split"));
}

}  // namespace
}  // namespace raglan::gen
