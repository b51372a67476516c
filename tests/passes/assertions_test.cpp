#include "generators/compiler/passes/assertions.h"

#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

Module with_assertions() {
  const Var x("x");
  Func out("out");
  out(x) = x;
  return module_of(out, cpu_target().without_feature(Target::NoAsserts));
}

TEST(Assertions, CallRaglanAndNotHalidesRuntime) {
  Module module = with_assertions();
  ASSERT_THAT(assembly_of(module), HasSubstr("halide_error"));
  redirect_failed_assertions(module);
  EXPECT_THAT(assembly_of(module), testing::ContainsRegex("(call|jmp)[^\n]*raglankernel_check_failed"));
  EXPECT_THAT(assembly_of(module), Not(testing::ContainsRegex("(call|jmp)q?\t+halide_")));
}

TEST(Assertions, FailsIfACheckedKernelHasNone) {
  Module module = with_assertions();
  module.functions().back().body = Evaluate::make(0);
  EXPECT_THAT([&] { redirect_failed_assertions(module); }, fails_with("should have assertions"));
}

}  // namespace
}  // namespace raglan::gen
