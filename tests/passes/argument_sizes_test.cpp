#include "generators/compiler/passes/argument_sizes.h"

#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

TEST(ArgumentSizes, RecordsEachExtentAndInteger) {
  LoweredFunc function("tiny",
                       {Argument("count", Argument::InputScalar, Int(32), 0, {}),
                        Argument("scale", Argument::InputScalar, Float(32), 0, {}),
                        Argument("out", Argument::OutputBuffer, Float(32), 2, {})},
                       Evaluate::make(0), LinkageType::External);
  record_argument_sizes(function);
  std::vector<std::string> labels;
  for (const StringImm* label : all<StringImm>(function.body)) labels.push_back(label->value);
  EXPECT_THAT(labels, testing::UnorderedElementsAre("tiny count 0", "tiny out 0", "tiny out 1"));
}

TEST(ArgumentSizes, FailsIfThereAreNone) {
  LoweredFunc function("tiny", std::vector<Argument>(), Evaluate::make(0), LinkageType::External);
  EXPECT_THAT([&] { record_argument_sizes(function); }, fails_with("no sizes to record"));
}

}  // namespace
}  // namespace raglan::gen
