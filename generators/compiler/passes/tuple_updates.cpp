#include "generators/compiler/passes/tuple_updates.h"

#include <map>
#include <set>
#include <stdexcept>

#include "generators/compiler/passes/pass.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

using Halide::Expr;
using namespace Halide::Internal;

/// This marker stands for `false`. Its argument is the name of the Func.
constexpr const char* never_marker = "raglan_never";

class FindReads : public IRGraphVisitor {
 public:
  explicit FindReads(std::string stage) : stage_(std::move(stage)) {}

  std::map<int, const Call*> by_value;

 protected:
  using IRGraphVisitor::visit;

  void visit(const Call* call) override {
    if (call->call_type == Call::Halide && call->name == stage_) by_value[call->value_index] = call;
    IRGraphVisitor::visit(call);
  }

 private:
  std::string stage_;
};

class Unmark : public IRMutator {
 public:
  std::set<std::string> found;

 protected:
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    if (call->name != never_marker) return IRMutator::visit(call);
    found.insert(call->args[0].as<StringImm>()->value);
    return const_false();
  }

  Expr visit(const Select* choice) override {
    return is_const_zero(mutate(choice->condition)) ? mutate(choice->false_value) : IRMutator::visit(choice);
  }
};

/// Returns whether any was added. Values are stored in order, so only a read of an earlier value is at risk.
bool add_dummy_reads(const std::string& stage, Definition& update) {
  bool added = false;
  for (int i = 0; Expr& value : update.values()) {
    FindReads reads(stage);
    value.accept(&reads);
    for (const auto& [j, read] : reads.by_value) {
      if (j >= i) break;
      const Expr earlier = Call::make(read->type, stage, update.args(), Call::Halide, read->func, j);
      value = Select::make(Call::make(Halide::Bool(), never_marker, {stage}, Call::Extern),
                           cast(value.type(), earlier), value);
      added = true;
    }
    ++i;
  }
  return added;
}

}  // namespace

void keep_tuple_updates_whole(const Halide::Pipeline& pipeline) {
  std::set<std::string> marked;
  for (auto& [name, function] : functions_of(pipeline)) {
    for (int i = 0; i < std::ssize(function.updates()); ++i) {
      if (add_dummy_reads(name, function.update(i))) marked.insert(name);
    }
  }
  if (marked.empty()) return;
  add_pass(pipeline, [marked](const Stmt& whole) {
    Unmark unmark;
    Stmt result = unmark.mutate(whole);
    for (const std::string& name : marked) {
      if (!unmark.found.contains(name)) {
        throw std::logic_error(
            format("the dummy reads in the tuple update of $ did not survive lowering", name));
      }
    }
    return result;
  });
}

}  // namespace raglan::gen
