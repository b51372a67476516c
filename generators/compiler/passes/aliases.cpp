#include "generators/compiler/passes/aliases.h"

#include <stdexcept>

#include "generators/compiler/passes/pass.h"

namespace raglan::gen {
namespace {

using Halide::Expr;
using namespace Halide::Internal;

class RedirectLoads : public IRMutator {
 public:
  RedirectLoads(const std::string& input, const Halide::OutputImageParam& output)
      : input_(input), output_(output) {}

 private:
  using IRMutator::visit;

  Expr visit(const Load* load) override {
    if (load->name != input_) return IRMutator::visit(load);
    return Load::make(load->type, output_.name(), mutate(load->index), {}, output_.parameter(),
                      load->predicate, load->alignment);
  }

  const std::string& input_;
  const Halide::OutputImageParam& output_;
};

}  // namespace

Expr branch(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  return Call::make(if_true.type(), Call::if_then_else, {condition, if_true, if_false}, Call::PureIntrinsic);
}

void read_through_output(const Halide::Pipeline& pipeline, const std::string& input,
                         const Halide::OutputImageParam& output) {
  add_pass(pipeline, [=](const Stmt& whole) {
    Stmt result = RedirectLoads(input, output).mutate(whole);
    if (result.same_as(whole)) throw std::logic_error("read_through_output: nothing reads " + input);
    return result;
  });
}

}  // namespace raglan::gen
