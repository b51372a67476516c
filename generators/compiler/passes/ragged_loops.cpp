#include "generators/compiler/passes/ragged_loops.h"

#include <algorithm>
#include <stdexcept>

#include "generators/compiler/passes/let_tracking.h"
#include "generators/compiler/passes/pass.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

using Halide::Expr;
using namespace Halide::Internal;

/// This marker stands for `r < end`.
constexpr const char* bound_marker = "raglan_is_before";

/// Removes the test of `stop_at` from the body of one loop. Halide repeats it for each stage that is computed
/// in that loop.
class RemoveTest : public LetTrackingMutator {
 public:
  Expr test;  ///< The marker, in terms of variables that are defined outside the body.

 private:
  using LetTrackingMutator::visit;

  Stmt visit(const For* inner) override { return inner; }

  Stmt visit(const LetStmt* let) override {
    Stmt result = LetTrackingMutator::visit(let);
    if (result.same_as(let) || !as_test(let->value).defined()) return result;
    // For an inner stage, Halide binds the test to a variable, which is also the condition of that stage's
    // allocation. So the variable is set to true.
    return LetStmt::make(let->name, const_true(), result.as<LetStmt>()->body);
  }

  Stmt visit(const IfThenElse* guard) override {
    const Expr found = as_test(guard->condition);
    if (!found.defined()) return guard;
    test = found;
    return guard->then_case;
  }

  /// Returns `condition` with its variables expanded, or nothing if it is not this loop's test.
  [[nodiscard]] Expr as_test(Expr condition) const {
    if (!condition.type().is_bool()) return {};
    condition = substitute_in_all_lets(expanded(condition));
    // A stage that several others read has a copy of the test for each of them.
    if (const auto* either = condition.as<Or>()) {
      const Expr one = as_test(either->a);
      const Expr other = as_test(either->b);
      return one.defined() && other.defined() && equal(one, other) ? one : Expr();
    }
    const auto* call = condition.as<Call>();
    if (call == nullptr || call->name != bound_marker) return {};
    return !test.defined() || equal(call->args[0], test.as<Call>()->args[0]) ? condition : Expr();
  }
};

/// Where two nested loops use `stop_at`, Halide joins the outer loop's test to the inner one's. This removes
/// it.
class RemoveFromConjunctions : public IRMutator {
 public:
  explicit RemoveFromConjunctions(Expr index) : index_(std::move(index)) {}

 private:
  using IRMutator::visit;

  Expr visit(const And* both) override {
    for (const auto& [one, other] : {std::pair(both->a, both->b), {both->b, both->a}}) {
      const auto* call = one.as<Call>();
      if (call != nullptr && call->name == bound_marker && equal(call->args[0], index_)) return mutate(other);
    }
    return IRMutator::visit(both);
  }

  Expr index_;
};

class TrimLoops : public IRMutator {
 public:
  std::vector<std::string> trimmed;

 private:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    RemoveTest remove;
    const Stmt body = remove.mutate(loop->body);
    if (!remove.test.defined()) return IRMutator::visit(loop);

    trimmed.push_back(loop->name);
    const std::vector<Expr>& index_and_end = remove.test.as<Call>()->args;
    const Expr first = substitute(loop->name, loop->min, index_and_end[0]);
    return For::make(loop->name, loop->min, simplify(index_and_end[1] - first), loop->for_type,
                     loop->partition_policy, loop->device_api,
                     mutate(RemoveFromConjunctions(index_and_end[0]).mutate(body)));
  }

  Expr visit(const Call* call) override {
    if (call->name == bound_marker) throw std::logic_error("stop_at: the test is not at the top of its loop");
    return IRMutator::visit(call);
  }
};

class UnmarkBounds : public IRMutator {
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    return call->name == bound_marker ? call->args[0] < call->args[1] : IRMutator::visit(call);
  }
};

/// Returns the updates that use `stop_at`, under the names that their loops start with.
std::vector<std::string> marked_stages(const Halide::Pipeline& pipeline) {
  std::vector<std::string> stages;
  for (const auto& [name, function] : functions_of(pipeline)) {
    for (int i = 0; i < std::ssize(function.updates()); ++i) {
      const Expr predicate = function.update(i).predicate();
      if (!UnmarkBounds().mutate(predicate).same_as(predicate)) stages.push_back(format("$.s$", name, i + 1));
    }
  }
  return stages;
}

}  // namespace

void stop_at(Halide::RDom& domain, const Halide::RVar& r, const Expr& end) {
  domain.where(Call::make(Halide::Bool(), bound_marker, {r, end}, Call::PureExtern));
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
  UnmarkBounds unmark;
  for (auto& [name, function] : functions_of(pipeline)) function.mutate(&unmark);
}

}  // namespace raglan::gen
