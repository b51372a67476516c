#include "generators/compiler/passes/aliases.h"

#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

TEST(Aliases, ABranchDoesNotReadTheSideThatIsNotChosen) {
  const ImageParam absent(Int(32), 1, "absent");
  const Param<bool> is_given("is_given");
  const Var x("x");
  Func out("out");
  out(x) = branch(is_given, absent(x), x);
  const Stmt code = lowered(out);
  const std::vector<const Store*> stores = all<Store>(code);
  ASSERT_EQ(stores.size(), 1) << code;
  EXPECT_THAT(to_text(stores[0]->value), testing::ContainsRegex(R"(^if_then_else.*is_given, .*absent\[)"));
}

TEST(Aliases, AnInputCanBeReadThroughTheOutput) {
  ImageParam earlier(Int(32), 1, "earlier");
  const RDom step(1, 3, "step");
  Func out("out");
  out(Var()) = 1;
  out(step) = 2 * earlier(step - 1);
  Pipeline pipeline(out);
  read_through_output(pipeline, earlier.name(), out.output_buffer());
  earlier.set(buffer_of<int>({0, 0, 0, 0}));
  EXPECT_THAT(elements_of<int>(pipeline.realize({4}, jit_target())), ElementsAre(1, 2, 4, 8));
}

TEST(Aliases, FailsIfTheInputIsNotRead) {
  Func out("out");
  out() = 0;
  const Pipeline pipeline(out);
  read_through_output(pipeline, "earlier", out.output_buffer());
  EXPECT_THAT([&] { lowered(pipeline); }, fails_with("nothing reads earlier"));
}

}  // namespace
}  // namespace raglan::gen
