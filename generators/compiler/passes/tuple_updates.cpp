#include "generators/compiler/passes/tuple_updates.h"

#include <map>

namespace raglan::gen {
namespace {

using Halide::Expr;
using namespace Halide::Internal;

/// False, in a form that Halide's own passes leave alone.
constexpr const char* marker = "raglan_never";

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
 protected:
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    return call->name == marker ? const_false() : IRMutator::visit(call);
  }

  Expr visit(const Select* choice) override {
    return is_const_zero(mutate(choice->condition)) ? mutate(choice->false_value) : IRMutator::visit(choice);
  }
};

/// Only a read of an earlier value can come too late.
bool show_reads(const std::string& stage, Definition& update) {
  bool shown = false;
  for (int i = 0; Expr& value : update.values()) {
    FindReads reads(stage);
    value.accept(&reads);
    for (const auto& [j, read] : reads.by_value) {
      if (j >= i) break;
      const Expr earlier = Call::make(read->type, stage, update.args(), Call::Halide, read->func, j);
      value = Select::make(Call::make(Halide::Bool(), marker, {}, Call::Extern), cast(value.type(), earlier),
                           value);
      shown = true;
    }
    ++i;
  }
  return shown;
}

}  // namespace

void keep_tuple_updates_whole(Halide::Pipeline pipeline) {
  std::vector<Function> outputs;
  for (const Halide::Func& output : pipeline.outputs()) outputs.push_back(output.function());
  bool marked = false;
  for (auto& [name, stage] : build_environment(outputs)) {
    for (int i = 0; i < std::ssize(stage.updates()); ++i) marked |= show_reads(name, stage.update(i));
  }
  if (marked) pipeline.add_custom_lowering_pass(new Unmark);
}

}  // namespace raglan::gen
