#include "generators/compiler/passes/stack_slots.h"

#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

/// Sums the columns of `x`. Wide rows have a vector of totals, and narrow rows a single total.
Func column_sums(const ImageParam& x) {
  const Var column("column");
  const Var band("band");
  const RDom row(0, x.height());
  Func total("total");
  total(column) = 0.0F;
  total(column) += x(column, row);
  Func out("out");
  out(column) = total(column);

  const Expr is_wide = out.output_buffer().width() >= 8;
  total.compute_at(out, band).store_in(MemoryType::Stack).update().reorder(column, row);
  out.specialize(is_wide).split(column, band, column, 8, TailStrategy::ShiftInwards);
  for (Stage stage : {Stage(out), Stage(total), total.update()}) stage.specialize(is_wide).vectorize(column);
  out.split(column, band, column, 1);
  return out;
}

Module column_sums_module() { return module_of(column_sums(ImageParam(Float(32), 2, "x"))); }

/// Matches the instructions that put one element into a vector.
auto inserts_an_element() { return testing::ContainsRegex("vblendps|vpblendd|vpinsrd|vinsertps"); }

TEST(StackSlots, HalideKeepsASingleTotalInTheWideOnesVector) {
  EXPECT_THAT(assembly_of(column_sums_module()), inserts_an_element());
}

TEST(StackSlots, ASingleTotalStaysAScalar) {
  Module module = column_sums_module();
  Stmt& code = module.functions().back().body;
  code = with_own_stack_slots(code);
  EXPECT_THAT(assembly_of(module), Not(inserts_an_element()));
}

TEST(StackSlots, LargeAllocationsStayWhereTheyAre) {
  const Var x("x");
  Func doubled("doubled");
  doubled(x) = 2 * x;
  Func out("out");
  out(x) = doubled(999 - x);
  out.bound(x, 0, 1000);
  doubled.compute_root().store_in(MemoryType::Stack);
  const Stmt code = with_own_stack_slots(lowered(out));
  ASSERT_EQ(all<Allocate>(code).size(), 1);
  EXPECT_EQ(all<Free>(code).size(), 1);
}

}  // namespace
}  // namespace raglan::gen
