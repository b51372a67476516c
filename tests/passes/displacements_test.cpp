#include "generators/compiler/passes/displacements.h"

#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

/// Copies rows in bands of four unrolled vectors. The last band overlaps the one before.
Stmt copy_in_bands() {
  const ImageParam x(Float(32), 2, "x");
  const Var column("column");
  const Var band("band");
  const Var row("row");
  Func out("out");
  out(column, row) = x(column, row);
  out.split(column, band, column, 32, TailStrategy::ShiftInwards).vectorize(column, 8).unroll(column);
  out.never_partition_all();
  return lowered(out);
}

/// The constant that each store adds last, or 0.
std::vector<std::int64_t> displacements_in(const Stmt& code) {
  std::vector<std::int64_t> found;
  for (const Store* store : all<Store>(code)) {
    const auto* sum = store->index.as<Ramp>()->base.as<Add>();
    found.push_back(sum != nullptr ? as_const_int(sum->b).value_or(0) : 0);
  }
  return found;
}

TEST(Displacements, HalideAddsThemBeforeItWidensAnIndex) {
  EXPECT_THAT(displacements_in(copy_in_bands()), ElementsAre(0, 0, 0, 0));
}

TEST(Displacements, AreAddedLast) {
  EXPECT_THAT(displacements_in(with_displacements_last(copy_in_bands())), ElementsAre(0, 8, 16, 24));
}

TEST(Displacements, KeepTheValueOfAnIndex) {
  const Expr x = Variable::make(Int(32), "x");
  const auto wide = [](const Expr& narrow) { return cast<std::int64_t>(narrow); };
  const Expr index = (wide(x + 3) + wide(x + -5)) * 4 - wide(x + 7) + 2;
  const auto [base, displacement] = split_off_displacement(index);
  EXPECT_EQ(displacement, -6);
  EXPECT_EQ(as_const_int(simplify(substitute("x", 10, base))), 57 + 6);
}

TEST(Displacements, StayInsideAProductThatCouldOverflow) {
  const Expr x = Variable::make(Int(32), "x");
  EXPECT_EQ(split_off_displacement(cast<std::int64_t>((x + -1) * 2)).displacement, 0);
}

}  // namespace
}  // namespace raglan::gen
