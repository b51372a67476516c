#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

TEST(Scale, MatchesPlainLoops) {
  Random random(1);
  for (const DType dtype : number_dtypes) {
    for (const Ints& shape : shapes_for(dtype)) {
      for (const bool after : {true, false}) {
        const Array x = random.array(dtype, shape);
        const Number factor = random.value(dtype, Values::ordinary);
        const Number bias = random.value(dtype, Values::ordinary);
        const Case call{"scale",
                        {{"x", x}},
                        {{"scale", scalar_of(dtype, factor)},
                         {"bias", scalar_of(dtype, bias)},
                         {"bias_after_scale", after}}};
        // The multiplication may be rounded before the addition cancels most of its value.
        const Tolerance tolerance{.ulps = 2,
                                  .absolute = ulp_at(dtype == DType::float64 ? dtype : DType::float32, 16)};
        expect_output(
            call, mapped(x, dtype, [&](Number v) { return after ? v * factor + bias : (v + bias) * factor; }),
            tolerance);
        expect_works_in_place(call, "x");
      }
    }
  }
}

TEST(Scale, IntegersWrap) {
  for (const DType dtype : {DType::int32, DType::int64}) {
    expect_output({"scale", {{"x", Array{dtype, {1}, {highest(dtype)}}}}, {{"scale", 2}, {"bias", 1}}},
                  Array{dtype, {1}, {-1}});
  }
}

TEST(Scale, RefusesAFractionForIntegers) {
  expect_refusal({"scale", {{"x", Array{DType::int32, {1}, {4}}}}, {{"scale", 0.5}}},
                 StatusCode::invalid_argument, "scale is 0.5");
}

}  // namespace
}  // namespace raglan::test
