#include "generators/compiler/passes/dot_product.h"

#include <stdexcept>

#include "generators/compiler/passes/pass.h"

namespace raglan::gen {
namespace {

using Halide::Expr;
using Halide::Int;
using Halide::Type;
using Halide::UInt;
using namespace Halide::Internal;

constexpr const char* dot_product_marker = "raglan_dot_";

Expr marked_dot(const std::string& kind, const std::vector<Expr>& arguments) {
  return Call::make(arguments[0].type(), dot_product_marker + kind, arguments, Call::PureExtern);
}

/// Views a vector of words as a longer vector of `type`.
Expr unpacked(const Type& type, const Expr& words) {
  return Halide::reinterpret(type.with_lanes(words.type().lanes() * 32 / type.bits()), words);
}

/// Widens `terms`, and adds each run of neighbours to a lane of `sum`.
Expr accumulate(const Expr& sum, const Expr& terms) {
  const Expr wide = Cast::make(Int(32, terms.type().lanes()), terms);
  return Add::make(sum, VectorReduce::make(VectorReduce::Add, wide, sum.type().lanes()));
}

/// This is `vpmaddubsw`.
Expr sums_of_pairs(const Expr& x, const Expr& w) {
  return VectorReduce::make(VectorReduce::SaturatingAdd,
                            Halide::widening_mul(unpacked(UInt(8), w), unpacked(Int(8), x)),
                            2 * x.type().lanes());
}

class ExpandDotProducts : public IRMutator {
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    if (!call->name.starts_with(dot_product_marker)) return IRMutator::visit(call);
    if (call->type.is_scalar()) {
      throw std::logic_error("add_dot_product_pass: a dot product is not vectorized");
    }
    const std::vector<Expr> args = mutate(call->args);
    const auto& [sum, x, w] = std::tie(args[0], args[1], args[2]);
    // LLVM's vector intrinsics cannot be called by name, but the wrappers in Halide's x86_avx512.ll can.
    const auto wrapper = [&](const char* name, const Expr& a, const Expr& b) {
      return Call::make(call->type, name, {sum, a, b}, Call::PureExtern);
    };
    if (call->name.ends_with("int8_uint8")) {
      return wrapper("dpbusd", unpacked(UInt(8), w), unpacked(Int(8), x));
    }
    if (call->name.ends_with("bfloat16")) {
      return wrapper("dpbf16ps", unpacked(Int(16), w), unpacked(Int(16), x));
    }
    if (call->name.ends_with("in_int16")) {
      return accumulate(sum, Add::make(sums_of_pairs(x, w), sums_of_pairs(args[3], args[4])));
    }
    return accumulate(sum, Halide::widening_mul(unpacked(Int(8), w), unpacked(Int(8), x)));
  }
};

}  // namespace

Expr dot_int8_uint8(const Expr& sum, const Expr& x, const Expr& w) {
  return marked_dot("int8_uint8", {sum, x, w});
}

Expr dot_int8_uint8_in_int16(const Expr& sum, const std::array<Expr, 2>& x, const std::array<Expr, 2>& w) {
  return marked_dot("in_int16", {sum, x[0], w[0], x[1], w[1]});
}

Expr dot_int8_int8(const Expr& sum, const Expr& x, const Expr& w) {
  return marked_dot("int8_int8", {sum, x, w});
}

Expr dot_bfloat16(const Expr& sum, const Expr& x, const Expr& w) {
  return marked_dot("bfloat16", {sum, x, w});
}

void add_dot_product_pass(const Halide::Pipeline& pipeline) {
  add_pass(pipeline, [](const Stmt& whole) {
    Stmt result = ExpandDotProducts().mutate(whole);
    if (result.same_as(whole)) {
      throw std::logic_error("add_dot_product_pass: the pipeline has no dot product");
    }
    return result;
  });
}

}  // namespace raglan::gen
