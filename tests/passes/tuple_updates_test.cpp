#include "generators/compiler/passes/tuple_updates.h"

#include "generators/compiler/passes/pass.h"
#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

/// One update takes (1, 10) to (2, 11). If the first value is stored too early, the second becomes 12.
Pipeline dependent_update() {
  const Var x("x");
  Func pair("pair");
  pair(x) = {1.0F, 10.0F};
  pair(x) = {pair(x)[0] + 1.0F, pair(x)[1] + pair(x)[0]};
  return pair;
}

float second_value(Pipeline pipeline) { return Buffer<float>(pipeline.realize({1}, jit_target())[1])(0); }

TEST(TupleUpdates, ReadsEveryValueBeforeStoringAny) {
  const Pipeline pipeline = dependent_update();
  keep_tuple_updates_whole(pipeline);
  EXPECT_EQ(second_value(pipeline), 11);
  EXPECT_TRUE(all<Select>(lowered(pipeline)).empty());
}

TEST(TupleUpdates, HalideStoresTooEarly) { EXPECT_EQ(second_value(dependent_update()), 12); }

TEST(TupleUpdates, FailsIfTheMarkerIsLost) {
  const Pipeline pipeline = dependent_update();
  add_pass(pipeline, [](const Stmt& /*whole*/) { return Evaluate::make(0); });
  keep_tuple_updates_whole(pipeline);
  EXPECT_THAT([&] { lowered(pipeline); }, fails_with("did not survive lowering"));
}

}  // namespace
}  // namespace raglan::gen
