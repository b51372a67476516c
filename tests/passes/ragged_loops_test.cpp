#include "generators/compiler/passes/ragged_loops.h"

#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

/// Adds up 0 to `lengths(row) - 1` for each row.
struct RaggedSum {
  RaggedSum() {
    stop_at(r, r, lengths(row));
    sum(row) += r;
    sum.update().reorder(r, row);
  }

  ImageParam lengths{Int(32), 1, "lengths"};
  RDom r{0, 100, "r"};
  Var row{"row"};
  Func sum{"sum"};
};

TEST(RaggedLoops, GivesTheLoopItsExactExtent) {
  RaggedSum ragged;
  Pipeline pipeline(ragged.sum);
  add_ragged_loop_pass(pipeline);
  const Stmt code = lowered(pipeline);
  const For* loop = all<For>(code).back();
  EXPECT_NE(loop->extent.as<Load>(), nullptr) << code;
  EXPECT_TRUE(all<IfThenElse>(loop).empty()) << code;

  ragged.lengths.set(buffer_of<int>({3, 0, 5}));
  EXPECT_THAT(elements_of<int>(pipeline.realize({3}, jit_target())), ElementsAre(3, 0, 10));
}

TEST(RaggedLoops, TrimsALoopInWhichAnotherStageIsComputed) {
  ImageParam lengths(Int(32), 1, "lengths");
  const Var x("x");
  Func square("square");
  square(x) = x * x;
  RDom r(0, 100, "r");
  stop_at(r, r, lengths(0));
  Func sum("sum");
  sum() += square(r);
  square.compute_at(sum, r.x);
  Pipeline pipeline(sum);
  add_ragged_loop_pass(pipeline);
  const Stmt code = lowered(pipeline);
  EXPECT_TRUE(all<IfThenElse>(all<For>(code).back()).empty()) << code;

  lengths.set(buffer_of<int>({4}));
  EXPECT_THAT(elements_of<int>(pipeline.realize(std::vector<int>(), jit_target())), ElementsAre(14));
}

TEST(RaggedLoops, TrimsTwoNestedLoops) {
  ImageParam lengths(Int(32), 1, "lengths");
  const Var x("x");
  const Var y("y");
  Func tens("tens");
  tens(y) = 10 * y;
  Func term("term");
  term(x, y) = x + tens(y);
  RDom r(0, 100, 0, 100, "r");
  stop_at(r, r.x, lengths(0));
  stop_at(r, r.y, lengths(1));
  Func sum("sum");
  sum() += term(r.x, r.y);
  tens.compute_at(sum, r.y);
  term.compute_at(sum, r.x);
  Pipeline pipeline(sum);
  add_ragged_loop_pass(pipeline);

  lengths.set(buffer_of<int>({3, 2}));
  EXPECT_THAT(elements_of<int>(pipeline.realize(std::vector<int>(), jit_target())), ElementsAre(36));
}

TEST(RaggedLoops, TrimsALoopWhoseStageHasTwoReaders) {
  Param<int> length("length");
  RDom r(0, 100, "r");
  stop_at(r, r, length);
  const Var i("i");
  Func square("square");
  Func twice("twice");
  Func sum("sum");
  square(i) = i * i;
  twice(i) = 2 * square(i);
  sum() += square(r) + twice(r);
  for (Func stage : {square, twice}) stage.compute_at(sum, r);
  Pipeline pipeline(sum);
  add_ragged_loop_pass(pipeline);

  length.set(4);
  EXPECT_THAT(elements_of<int>(pipeline.realize(std::vector<int>(), jit_target())), ElementsAre(42));
}

TEST(RaggedLoops, HalideClampsAPlainCondition) {
  const RaggedSum ragged;
  const Pipeline pipeline(ragged.sum);
  use_plain_conditions(pipeline);
  const Stmt code = lowered(pipeline);
  EXPECT_THAT(to_text(code), Not(HasSubstr("raglan_")));
  EXPECT_THAT(to_text(code), testing::ContainsRegex("min\\(.*100\\)"));
}

TEST(RaggedLoops, FailsIfTheScheduleMovesTheTest) {
  RaggedSum ragged;
  ragged.sum.update().unroll(ragged.r, 4);
  const Pipeline pipeline(ragged.sum);
  add_ragged_loop_pass(pipeline);
  EXPECT_THAT([&] { lowered(pipeline); }, fails_with("not at the top of its loop"));
}

TEST(RaggedLoops, FailsIfTheMarkerIsLost) {
  const RaggedSum ragged;
  const Pipeline pipeline(ragged.sum);
  add_ragged_loop_pass(pipeline);
  use_plain_conditions(pipeline);
  EXPECT_THAT([&] { lowered(pipeline); }, fails_with("was trimmed"));
}

}  // namespace
}  // namespace raglan::gen
