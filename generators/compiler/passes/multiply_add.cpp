#include "generators/compiler/passes/multiply_add.h"

#include "generators/compiler/passes/pass.h"

namespace raglan::gen {
namespace {

using Halide::Expr;
using namespace Halide::Internal;

/// Marks all arithmetic as strict. Lowering adds some of its own, which is strict only through the target's
/// `strict_float` feature, and that feature is about to be removed.
class Strictify : public IRMutator {
 public:
  using IRMutator::mutate;
  Expr mutate(const Expr& expression) override {
    return expression.defined() ? strictify_float(expression) : expression;
  }
};

class Expand : public IRMutator {
 public:
  bool found = false;

 private:
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    if (call->name != multiply_add_marker) return IRMutator::visit(call);
    found = true;
    return Add::make(Mul::make(mutate(call->args[0]), mutate(call->args[1])), mutate(call->args[2]));
  }
};

}  // namespace

Expr multiply_add(const Expr& a, const Expr& b, const Expr& c) {
  return Call::make(a.type(), multiply_add_marker, {a, b, c}, Call::PureExtern);
}

Expr has_multiply_add() {
  return !Halide::target_arch_is(Halide::Target::X86) || Halide::target_has_feature(Halide::Target::FMA) ||
         Halide::target_has_feature(Halide::Target::OpenCL);
}

Halide::Module link_strictly(const std::string& name, const std::vector<Halide::Module>& modules) {
  Halide::Module linked = Halide::link_modules(name, modules);
  Halide::Module relaxed(name, linked.target().without_feature(Halide::Target::StrictFloat));
  Expand expand;
  for (const Halide::Buffer<>& buffer : linked.buffers()) relaxed.append(buffer);
  for (LoweredFunc function : linked.functions()) {
    function.body = expand.mutate(Strictify().mutate(function.body));
    check_no_markers(function.body);
    relaxed.append(function);
  }
  Halide::Module result = expand.found ? relaxed : linked;
  result.set_any_strict_float(true);  // `link_modules` drops this flag.
  return result;
}

}  // namespace raglan::gen
