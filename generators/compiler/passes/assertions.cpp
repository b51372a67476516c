#include "generators/compiler/passes/assertions.h"

#include <stdexcept>

#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

using namespace Halide::Internal;

class RedirectErrors : public IRMutator {
 public:
  bool matched = false;

 private:
  using IRMutator::visit;

  // An empty buffer may be null, so that assertion is dropped. AddressSanitizer reports any read of such a
  // buffer.
  Stmt visit(const AssertStmt* check) override {
    const auto* call = check->message.as<Call>();
    return call != nullptr && call->name == "halide_error_host_is_null" ? Evaluate::make(0)
                                                                        : IRMutator::visit(check);
  }

  Halide::Expr visit(const Call* call) override {
    if (!call->name.starts_with("halide_error")) return IRMutator::visit(call);
    matched = true;
    return Call::make(call->type, "raglankernel_check_failed", {to_text(Halide::Expr(call)).substr(0, 200)},
                      Call::Extern);
  }
};

}  // namespace

void redirect_failed_assertions(Halide::Module& module) {
  RedirectErrors redirect;
  for (LoweredFunc& function : module.functions()) function.body = redirect.mutate(function.body);
  if (!redirect.matched && !module.target().has_feature(Halide::Target::NoAsserts)) {
    throw std::logic_error(
        format("$ should have assertions, but calls none of Halide's error functions", module.name()));
  }
}

}  // namespace raglan::gen
