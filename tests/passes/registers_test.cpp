#include "generators/compiler/gpu/registers.h"

#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

/// A block of 32 threads computes 128 squares, and stores them after a barrier. Each thread has four.
struct KeptSquares {
  KeptSquares() {
    squares(x) = x * x;
    out(x) = squares(x);
    out.split(x, block, x, 128, TailStrategy::RoundUp).gpu_blocks(block);
    squares.compute_at(out, block)
        .store_in(MemoryType::Register)
        .split(x, thread, x, 4)
        .unroll(x)
        .gpu_threads(thread);
  }

  /// Returns the loop over blocks.
  Stmt program() {
    const Stmt whole = lowered_for_gpu(out.gpu_threads(thread));
    return all<For>(whole).at(0);
  }

  Var x{"x"}, block{"block"}, thread{"thread"};
  Func squares{"squares"}, out{"out"};
};

int size_of_array(const Stmt& program) { return all<Allocate>(program).at(0)->constant_allocation_size(); }

TEST(Registers, AThreadKeepsOnlyItsOwnElements) {
  KeptSquares kept;
  kept.out.split(kept.x, kept.thread, kept.x, 4).unroll(kept.x);
  const Stmt program = shrink_register_arrays(kept.program());
  EXPECT_EQ(size_of_array(program), 4);
  std::vector<std::int64_t> loaded;
  for (const Load* load : all<Load>(program)) loaded.push_back(as_const_int(load->index).value_or(-1));
  EXPECT_THAT(loaded, ElementsAre(0, 1, 2, 3));
}

TEST(Registers, ALoadInALoopSelectsAmongThem) {
  KeptSquares kept;
  kept.out.split(kept.x, kept.thread, kept.x, 4);
  const Stmt program = shrink_register_arrays(kept.program());
  const For* loop = all<For>(program).back();
  const Expr value = all<Store>(program).back()->value;
  for (int i = 0; i < 4; ++i) {
    const Expr chosen = simplify(substitute(loop->name, i, value));
    ASSERT_NE(chosen.as<Load>(), nullptr) << chosen;
    EXPECT_EQ(as_const_int(chosen.as<Load>()->index), i);
  }
}

TEST(Registers, HalideGivesEachThreadTheWholeArray) {
  KeptSquares kept;
  kept.out.split(kept.x, kept.thread, kept.x, 4).unroll(kept.x);
  EXPECT_EQ(size_of_array(kept.program()), 128);
}

TEST(Registers, FailsIfAThreadReadsAnothersElements) {
  KeptSquares kept;
  kept.out.split(kept.x, kept.x, kept.thread, 32).reorder(kept.x, kept.thread).unroll(kept.x);
  EXPECT_THAT([&] { shrink_register_arrays(kept.program()); }, fails_with("not a constant"));
}

}  // namespace
}  // namespace raglan::gen
