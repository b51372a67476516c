#include "generators/compiler/passes/addresses.h"

#include <stdexcept>

#include "generators/compiler/passes/pass.h"

namespace raglan::gen {
namespace {

using Halide::Expr;
using namespace Halide::Internal;

constexpr const char* element_marker = "raglan_element_at";

class LoadFromAddresses : public IRMutator {
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    if (call->name != element_marker) return IRMutator::visit(call);
    const std::string array = unique_name('a');
    return Let::make(array, Halide::reinterpret(Halide::Handle(), call->args[0]),
                     Load::make(call->type, array, call->args[1], {}, {}, const_true(), {}));
  }
};

}  // namespace

Expr element_at(const Halide::Type& type, const Expr& address, const Expr& index) {
  return Call::make(type, element_marker, {address, index}, Call::PureExtern);
}

void add_address_pass(const Halide::Pipeline& pipeline) {
  add_pass(pipeline, [](const Stmt& whole) {
    Stmt result = LoadFromAddresses().mutate(whole);
    if (result.same_as(whole)) throw std::logic_error("add_address_pass: the pipeline has no element_at");
    return result;
  });
}

Expr address_of(const Halide::OutputImageParam& buffer) {
  return Halide::reinterpret<std::uint64_t>(
      Variable::make(Halide::Handle(), buffer.name(), buffer.parameter()));
}

}  // namespace raglan::gen
