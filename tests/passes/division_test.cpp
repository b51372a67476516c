#include "generators/compiler/gpu/division.h"

#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

Stmt loop_that_stores(const Expr& value) {
  return For::make("i", 0, 100, ForType::GPUBlock, Partition::Never, DeviceAPI::Default_GPU,
                   Store::make("out", value, 0, {}, const_true(), {}));
}

TEST(Division, MultipliesToTheSameQuotient) {
  const Expr i = Variable::make(Int(32), "i");
  Param<int> divisor("divisor");
  Lets reciprocals;
  const Stmt code = divide_by_reciprocals(loop_that_stores(i / divisor), reciprocals);
  EXPECT_TRUE(all<Div>(code).empty()) << code;

  constexpr int highest = std::numeric_limits<int>::max();
  const Buffer<int> dividends =
      buffer_of<int>({0, 1, 6, 7, 8, 65535, highest - 1, highest, -1, -7, -8, -highest - 1});
  const Var x("x");
  Expr quotient = substitute("i", dividends(x), all<Store>(code).at(0)->value);
  for (const auto& [name, value] : reciprocals) quotient = substitute(name, value, quotient);
  Func out("out");
  out(x) = quotient;
  for (const int d : {1, 2, 3, 7, 641, 1 << 16, (1 << 30) + 1, highest}) {
    divisor.set(d);
    const Buffer<int> found = out.realize({dividends.width()}, jit_target());
    for (int n = 0; n < dividends.width(); ++n) {
      EXPECT_EQ(found(n), div_imp(dividends(n), d)) << dividends(n) << " / " << d;
    }
  }
}

TEST(Division, LeavesDivisorsThatAreConstantOrUnknownToTheHost) {
  const Expr i = Variable::make(Int(32), "i");
  const Stmt loop = loop_that_stores(i / 7 + 1000 % i);
  Lets reciprocals;
  EXPECT_TRUE(divide_by_reciprocals(loop, reciprocals).same_as(loop));
  EXPECT_TRUE(reciprocals.empty());
}

}  // namespace
}  // namespace raglan::gen
