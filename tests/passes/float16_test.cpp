#include "generators/compiler/passes/float16.h"

#include "generators/compiler/passes/pass.h"
#include "tests/passes/lowering.h"

namespace raglan::gen {
namespace {

/// The host, without its own float16 instructions.
Target emulating_target() {
  const Target host = get_host_target();
  return {host.os, host.arch, host.bits, {Target::StrictFloat}};
}

TEST(Float16, EveryValueSurvivesTheEmulation) {
  const Var x("x");
  Func out("out");
  const Expr value = from_float16(cast<std::uint16_t>(x));
  out(x) = {value, to_float16(value)};
  const Realization result = out.realize({1 << 16}, emulating_target());
  const Buffer<float> values = result[0];
  const Buffer<std::uint16_t> words = result[1];
  for (int word = 0; word < 1 << 16; ++word) {
    const float16_t expected = float16_t::make_from_bits(word);
    ASSERT_TRUE(expected.is_nan()
                    ? std::isnan(values(word)) && float16_t::make_from_bits(words(word)).is_nan()
                    : values(word) == static_cast<float>(expected) && std::cmp_equal(words(word), word))
        << word;
  }
}

TEST(Float16, HalideTurnsNanIntoInfinity) {
  if (get_host_target().arch != Target::X86) GTEST_SKIP() << "Halide emulates the conversion only on x86";
  Param<float> value("value");
  value.set(std::nanf(""));
  Func out("out");
  out() = cast(Float(16), value);
  EXPECT_TRUE(Buffer<float16_t>(out.realize({}, emulating_target()))().is_infinity());
}

TEST(Float16, AGpuKernelHasMarkersUntilTheyAreReplaced) {
  const Var x("x");
  Func out("out");
  out(x) = to_float16(from_float16(cast<std::uint16_t>(x)) * 2);
  const Stmt code = lowered_for_gpu(out.gpu_blocks(x));
  EXPECT_THAT([&] { check_no_markers(code); }, fails_with("float16"));
  EXPECT_NO_THROW(check_no_markers(emulate_float16(code)));
}

}  // namespace
}  // namespace raglan::gen
