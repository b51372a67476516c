#include "generators/compiler/passes/ragged_loops.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "generators/compiler/passes/pass.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

using Halide::Expr;
using namespace Halide::Internal;

/// This marker stands for `r < end`.
constexpr const char* marker = "raglan_is_before";

class TrimLoops : public IRMutator {
 public:
  std::vector<std::string> trimmed;

 private:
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

    trimmed.push_back(loop->name);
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

/// Returns the updates that use `stop_at`, under the names that their loops start with.
std::vector<std::string> marked_stages(const Halide::Pipeline& pipeline) {
  std::vector<std::string> stages;
  for (const auto& [name, function] : functions_of(pipeline)) {
    for (int i = 0; i < std::ssize(function.updates()); ++i) {
      const Expr predicate = function.update(i).predicate();
      if (!Unmark().mutate(predicate).same_as(predicate)) stages.push_back(format("$.s$", name, i + 1));
    }
  }
  return stages;
}

}  // namespace

void stop_at(Halide::RDom& domain, const Halide::RVar& r, const Expr& end) {
  domain.where(Call::make(Halide::Bool(), marker, {r, end}, Call::PureExtern));
}

void add_ragged_loop_pass(const Halide::Pipeline& pipeline) {
  add_pass(pipeline, [stages = marked_stages(pipeline)](const Stmt& whole) {
    TrimLoops trim;
    Stmt result = trim.mutate(whole);
    for (const std::string& stage : stages) {
      if (std::ranges::none_of(trim.trimmed,
                               [&](const std::string& loop) { return loop.starts_with(stage + "."); })) {
        throw std::logic_error(format("stop_at: no loop of $ was trimmed", stage));
      }
    }
    return result;
  });
}

void use_plain_conditions(const Halide::Pipeline& pipeline) {
  Unmark unmark;
  for (auto& [name, function] : functions_of(pipeline)) function.mutate(&unmark);
}

}  // namespace raglan::gen
