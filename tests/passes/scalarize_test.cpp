#include "generators/compiler/gpu/scalarize.h"

#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

Expr eight_lanes() { return Ramp::make(Variable::make(Int(32), "i") * 8, 1, 8); }

Expr load_of_eight(const Expr& mask = const_true(8)) {
  return Load::make(UInt(16, 8), "x", eight_lanes(), {}, {}, mask, {});
}

Stmt store_of_eight(const Expr& value) {
  return Store::make("out", value, eight_lanes(), {}, const_true(8), {});
}

TEST(Scalarize, LeavesScalarArithmeticBetweenWideLoadsAndStores) {
  const Stmt code = scalarize(store_of_eight(min(load_of_eight(), 9)));
  EXPECT_EQ(all<Min>(code).size(), 8);
  for (const Min* lane : all<Min>(code)) EXPECT_TRUE(lane->type.is_scalar());
  for (const Load* load : all<Load>(code)) EXPECT_EQ(load->type, UInt(32, 4));
  ASSERT_EQ(all<Store>(code).size(), 1);
  EXPECT_EQ(all<Store>(code)[0]->value.type(), UInt(32, 4));
}

TEST(Scalarize, PacksTheLanesInOrder) {
  const Stmt code = simplify(scalarize(store_of_eight(cast(UInt(16, 8), Ramp::make(1, 1, 8)))));
  const Expr words = all<Store>(code).at(0)->value;
  for (int word = 0; word < 4; ++word) {
    EXPECT_EQ(as_const_uint(simplify(extract_lane(words, word))), (2 * word + 1) | (2 * word + 2) << 16);
  }
}

TEST(Scalarize, FailsOnMasksAndShuffles) {
  EXPECT_THAT([] { scalarize(store_of_eight(load_of_eight(eight_lanes() < 5))); }, fails_with("is masked"));
  const Expr reversed = Shuffle::make({load_of_eight()}, {7, 6, 5, 4, 3, 2, 1, 0});
  EXPECT_THAT([&] { scalarize(store_of_eight(reversed)); }, fails_with("shuffles lanes"));
}

}  // namespace
}  // namespace raglan::gen
