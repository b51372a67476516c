#include "generators/compiler/passes/ragged_loops.h"

#include <ranges>
#include <stdexcept>

namespace raglan::gen {
namespace {

using Halide::Expr;
using namespace Halide::Internal;

/// `r < end`, in a form that Halide's own passes leave alone.
constexpr const char* marker = "raglan_is_before";

class TrimLoops : public IRMutator {
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    std::vector<std::pair<std::string, Expr>> lets;
    Stmt body = loop->body;
    for (const LetStmt* let = nullptr; (let = body.as<LetStmt>()) != nullptr; body = Stmt(let->body)) {
      lets.emplace_back(let->name, let->value);
    }
    const auto* guard = body.as<IfThenElse>();
    if (guard == nullptr) return IRMutator::visit(loop);
    Expr condition = guard->condition;
    body = guard->then_case;
    for (const auto& [name, value] : std::views::reverse(lets)) {
      condition = Let::make(name, value, condition);
      body = LetStmt::make(name, value, body);
    }
    condition = substitute_in_all_lets(condition);
    const auto* test = condition.as<Call>();
    if (test == nullptr || test->name != marker) return IRMutator::visit(loop);

    const Expr first = substitute(loop->name, loop->min, test->args[0]);
    return For::make(loop->name, loop->min, simplify(test->args[1] - first), loop->for_type,
                     loop->partition_policy, loop->device_api, mutate(body));
  }

  Expr visit(const Call* call) override {
    if (call->name == marker) throw std::logic_error("stop_at: the test is not at the top of its loop");
    return IRMutator::visit(call);
  }
};

class Unmark : public IRMutator {
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    return call->name == marker ? call->args[0] < call->args[1] : IRMutator::visit(call);
  }
};

}  // namespace

void stop_at(Halide::RDom& domain, const Halide::RVar& r, const Expr& end) {
  domain.where(Call::make(Halide::Bool(), marker, {r, end}, Call::PureExtern));
}

void add_ragged_loop_pass(Halide::Pipeline pipeline) { pipeline.add_custom_lowering_pass(new TrimLoops); }

void use_plain_conditions(const Halide::Pipeline& pipeline) {
  Unmark unmark;
  for (const Halide::Func& output : pipeline.outputs()) {
    for (auto& [name, stage] : find_transitive_calls(output.function())) stage.mutate(&unmark);
  }
}

}  // namespace raglan::gen
