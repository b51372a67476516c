#include "generators/compiler/passes/addresses.h"

#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

TEST(Addresses, ReadsRowsThatLieAnywhere) {
  const std::vector<int> first{1, 2};
  const std::vector<int> second{30, 40};
  const Buffer<std::uint64_t> rows = buffer_of<std::uint64_t>(
      {reinterpret_cast<std::uintptr_t>(second.data()), reinterpret_cast<std::uintptr_t>(first.data())});
  const Var column("column");
  const Var row("row");
  Func out("out");
  out(column, row) = element_at(Int(32), rows(row), column);
  Pipeline pipeline(out);
  add_address_pass(pipeline);
  EXPECT_THAT(elements_of<int>(pipeline.realize({2, 2}, jit_target())), ElementsAre(30, 40, 1, 2));
}

TEST(Addresses, LetsAScheduleTestABuffersAlignment) {
  const Var x("x");
  Func out("out");
  out(x) = x;
  out.specialize(address_of(out.output_buffer()) % 16 == 0).vectorize(x, 4);
  const Stmt code = lowered(out);
  EXPECT_THAT(to_text(all<IfThenElse>(code).at(0)->condition), HasSubstr("reinterpret")) << code;
}

TEST(Addresses, FailsIfNothingIsReadByAddress) {
  Func out("out");
  out() = 0;
  const Pipeline pipeline(out);
  add_address_pass(pipeline);
  EXPECT_THAT([&] { lowered(pipeline); }, fails_with("has no element_at"));
}

}  // namespace
}  // namespace raglan::gen
