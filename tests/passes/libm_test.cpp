#include "generators/compiler/passes/libm.h"

#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

/// Raises 1.5 to the power 200, which is near the top of float32.
float large_power(const std::function<Expr(Expr, Expr)>& power) {
  Param<float> exponent("exponent");
  exponent.set(200);
  Func out("out");
  out() = power(1.5F, exponent);
  return Buffer<float>(out.realize({}, jit_target()))();
}

TEST(Libm, CallsTheCLibrary) {
  EXPECT_FLOAT_EQ(large_power([](const Expr& x, const Expr& y) { return libm("pow", x, y); }),
                  std::pow(1.5F, 200.0F));
}

TEST(Libm, HalidesOwnPowerIsLessAccurate) {
  const float own = large_power([](const Expr& x, const Expr& y) { return Halide::pow(x, y); });
  EXPECT_THAT(own, Not(testing::FloatEq(std::pow(1.5F, 200.0F))));
}

TEST(Libm, FailsForAFunctionThatAGpuLacks) {
  EXPECT_THAT([] { libm("atan2", 1.0F, 2.0F); }, fails_with("atan2"));
}

}  // namespace
}  // namespace raglan::gen
