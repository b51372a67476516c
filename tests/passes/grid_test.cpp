#include "generators/compiler/passes/grid.h"

#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

/// Each element of a 2 x 3 x 4 x 5 output holds its own flat index.
struct FourLoops {
  FourLoops() {
    out(loops) = loops[0] + 2 * loops[1] + 6 * loops[2] + 24 * loops[3];
    for (int d = 0, stride = 1; d < 4; stride *= d + 2, ++d) {
      out.output_buffer().dim(d).set_bounds(0, d + 2).set_stride(stride);
    }
    pipeline = out;
  }

  std::vector<Var> loops{Var("a"), Var("b"), Var("c"), Var("d")};
  Func out{"out"};
  Pipeline pipeline;
};

TEST(Grid, GivesEachPointAThread) {
  FourLoops four;
  for (const Var& loop : four.loops) four.out.parallel(loop);
  flatten_parallel_loops(four.pipeline, {32, 1, 1});
  const Stmt code = lowered_for_gpu(four.pipeline);
  const std::vector<const For*> loops = all<For>(code);
  ASSERT_EQ(loops.size(), 2) << code;
  EXPECT_EQ(loops[0]->for_type, ForType::GPUBlock);
  EXPECT_EQ(as_const_int(simplify(loops[0]->extent)), 4);

  const auto thread_code = [&](int block, int thread) {
    return simplify(
        LetStmt::make(loops[0]->name, block, LetStmt::make(loops[1]->name, thread, loops[1]->body)));
  };
  for (int point = 0; point < 120; ++point) {
    const Stmt one = thread_code(point / 32, point % 32);
    ASSERT_EQ(as_const_int(all<Store>(one).at(0)->value), point) << one;
  }
  EXPECT_TRUE(is_no_op(thread_code(3, 24)));
}

TEST(Grid, HalideHasOnlyThreeDimensions) {
  FourLoops four;
  for (const Var& loop : four.loops) four.out.gpu_blocks(loop);
  EXPECT_THROW(lowered_for_gpu(four.pipeline), Halide::Error);
}

TEST(Grid, FailsIfNoLoopIsParallel) {
  const FourLoops four;
  flatten_parallel_loops(four.pipeline, {32, 1, 1});
  EXPECT_THAT([&] { lowered_for_gpu(four.pipeline); }, fails_with("no parallel loops"));
}

TEST(Grid, FailsIfTwoCallsDisagreeAboutTheThreads) {
  const FourLoops four;
  flatten_parallel_loops(four.pipeline, {32, 1, 1});
  flatten_parallel_loops(four.pipeline, {32, 1, 1});
  EXPECT_THAT([&] { flatten_parallel_loops(four.pipeline, {64, 1, 1}); }, fails_with("the same threads"));
}

}  // namespace
}  // namespace raglan::gen
