#include "generators/compiler/passes/multiply_add.h"

#include "generators/compiler/passes/addresses.h"
#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

/// Compiles a kernel with two outputs. The first is always the strict a b + c, and the second is `second(b,
/// c, a)`.
std::string strict_assembly(const std::function<Expr(Expr, Expr, Expr)>& second) {
  const Param<float> a("a");
  const Param<float> b("b");
  const Param<float> c("c");
  Func out("out");
  out() = {a * b + c, second(b, c, a)};
  return assembly_of(link_strictly("tiny", {module_of(out)}));
}

TEST(MultiplyAdd, FusesOnlyWhatIsMarked) {
  const std::string assembly = strict_assembly(multiply_add);
  EXPECT_EQ(split_string(assembly, "vfmadd").size(), 2) << assembly;
  EXPECT_THAT(assembly, HasSubstr("vmulss"));
}

TEST(MultiplyAdd, HalideNeverFusesStrictCode) {
  EXPECT_THAT(strict_assembly([](const Expr& a, const Expr& b, const Expr& c) { return a * b + c; }),
              Not(HasSubstr("vfmadd")));
}

TEST(MultiplyAdd, LinkingFailsIfAnyMarkerIsLeft) {
  Func out("out");
  out() = element_at(Int(32), Param<std::uint64_t>("address"), 0);
  EXPECT_THAT([&] { link_strictly("tiny", {module_of(out)}); }, fails_with("marker raglan_element_at"));
}

}  // namespace
}  // namespace raglan::gen
