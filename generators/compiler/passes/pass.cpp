#include "generators/compiler/passes/pass.h"

#include <stdexcept>

#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

using namespace Halide::Internal;

class RunOnWholeStatement : public IRMutator {
 public:
  explicit RunOnWholeStatement(Pass pass) : pass_(std::move(pass)) {}

  using IRMutator::mutate;
  Stmt mutate(const Stmt& whole) override { return pass_(whole); }

 private:
  Pass pass_;
};

class RefuseMarkers : public IRGraphVisitor {
  using IRGraphVisitor::visit;

  void visit(const Call* call) override {
    if (call->name.starts_with("raglan_")) {
      throw std::logic_error(format("no pass replaced the marker $", call->name));
    }
    IRGraphVisitor::visit(call);
  }
};

}  // namespace

void add_pass(Halide::Pipeline pipeline, Pass pass) {
  pipeline.add_custom_lowering_pass(new RunOnWholeStatement(std::move(pass)));
}

std::map<std::string, Function> functions_of(const Halide::Pipeline& pipeline) {
  std::vector<Function> outputs;
  for (const Halide::Func& output : pipeline.outputs()) outputs.push_back(output.function());
  return build_environment(outputs);
}

void check_no_markers(const Stmt& code) {
  RefuseMarkers visitor;
  code.accept(&visitor);
}

}  // namespace raglan::gen
