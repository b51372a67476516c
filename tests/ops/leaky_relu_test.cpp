#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

TEST(LeakyRelu, MatchesPlainLoops) {
  Random random(2);
  for (const DType dtype : float_dtypes) {
    for (const Ints& shape : shapes_for(dtype)) {
      const Array x = random.array(dtype, shape, Values::extreme);
      const double alpha = random.one_of(std::array{0.25, -3.0, 0.0});
      const Case call{"leaky_relu", {{"x", x}}, {{"alpha", alpha}}};
      expect_output(call, mapped(x, dtype, [&](Number v) { return v > 0 ? v : v * alpha; }));
      expect_works_in_place(call, "x");
    }
  }
}

}  // namespace
}  // namespace raglan::test
