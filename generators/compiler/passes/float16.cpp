#include "generators/compiler/passes/float16.h"

namespace raglan::gen {
namespace {

using namespace Halide;
using namespace Halide::ConciseCasts;
using Internal::Call;

/// Without these features Halide emulates its float16 conversions, and turns NaN into infinity.
Expr lacks_float16() { return !target_has_feature(Target::F16C) && !target_has_feature(Target::ARMFp16); }

constexpr int float16_infinity = 0x7c00;
constexpr int float16_rebias = (127 - 15) << 23;

Expr emulated_from_float16(const Expr& word) {
  const Expr magnitude = i32(word & 0x7fff);
  const Expr normal =
      (magnitude << 13) + select(magnitude < float16_infinity, float16_rebias, 2 * float16_rebias);
  const Expr bits = select(magnitude < 0x400, reinterpret<int>(f32(magnitude) * 0x1p-24F), normal);
  return reinterpret<float>(u32(bits) | (u32(word) >> 15 << 31));
}

Expr emulated_to_float16(const Expr& value) {
  const Expr bits = reinterpret<std::uint32_t>(value);
  const Expr magnitude = i32(bits & 0x7fffffff);
  const Expr normal =
      min((magnitude - float16_rebias + 0xfff + ((magnitude >> 13) & 1)) >> 13, float16_infinity);
  // Floats near 0.5 have the same spacing as float16 subnormals, so adding 0.5 does the rounding.
  const Expr subnormal = reinterpret<int>(reinterpret<float>(magnitude) + 0.5F) & 0x7ff;
  const Expr rounded =
      select(magnitude > 0x7f800000, 0x7e00, magnitude < float16_rebias + (1 << 23), subnormal, normal);
  return u16(u32(rounded) | (bits >> 31 << 15));
}

/// Every GPU kernel is lowered with the OpenCL target, even for PTX.
Expr on_gpu() { return target_has_feature(Target::OpenCL); }

class ReplaceMarkers : public Internal::IRMutator {
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    if (call->name != from_float16_marker && call->name != to_float16_marker) return IRMutator::visit(call);
    const Expr given = Internal::Variable::make(call->args[0].type(), Internal::unique_name('h'));
    const Expr result = (call->type.is_float() ? emulated_from_float16 : emulated_to_float16)(given);
    return Internal::Let::make(given.as<Internal::Variable>()->name, mutate(call->args[0]), result);
  }
};

}  // namespace

Expr from_float16(const Expr& word) {
  return select(on_gpu(), Call::make(Float(32), from_float16_marker, {word}, Call::PureExtern),
                lacks_float16(), emulated_from_float16(word), f32(reinterpret(Float(16), word)));
}

Expr to_float16(const Expr& value) {
  return select(on_gpu(), Call::make(UInt(16), to_float16_marker, {value}, Call::PureExtern), lacks_float16(),
                emulated_to_float16(value), reinterpret<std::uint16_t>(cast(Float(16), value)));
}

Internal::Stmt emulate_float16(const Internal::Stmt& code) { return ReplaceMarkers().mutate(code); }

}  // namespace raglan::gen
