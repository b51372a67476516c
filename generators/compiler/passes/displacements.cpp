#include "generators/compiler/passes/displacements.h"

namespace raglan::gen {
namespace {

using Halide::Expr;
using namespace Halide::Internal;

Expr with_displacement_last(const Expr& index) {
  if (const auto* ramp = index.as<Ramp>()) {
    return Ramp::make(with_displacement_last(ramp->base), ramp->stride, ramp->lanes);
  }
  if (index.type() != Halide::Int(64)) return index;
  const auto [base, displacement] = split_off_displacement(index);
  return displacement == 0 ? index : Add::make(base, Expr(displacement));
}

class DisplacementsLast : public IRMutator {
  using IRMutator::visit;

  Expr visit(const Load* load) override {
    return Load::make(load->type, load->name, with_displacement_last(mutate(load->index)), load->image,
                      load->param, mutate(load->predicate), load->alignment);
  }

  Stmt visit(const Store* store) override {
    return Store::make(store->name, mutate(store->value), with_displacement_last(mutate(store->index)),
                       store->param, mutate(store->predicate), store->alignment);
  }
};

}  // namespace

DisplacedIndex split_off_displacement(const Expr& index) {
  // Inside a widening cast only the last addition is undone. Regrouping more of it could overflow 32 bits.
  if (const auto* cast = index.as<Cast>(); cast != nullptr && cast->value.type() == Halide::Int(32)) {
    const auto* sum = cast->value.as<Add>();
    const auto* constant = sum != nullptr ? sum->b.as<IntImm>() : nullptr;
    if (constant != nullptr) return {Cast::make(cast->type, sum->a), constant->value};
  }
  if (const auto* sum = index.as<Add>()) {
    const auto [a, in_a] = split_off_displacement(sum->a);
    if (const auto* constant = sum->b.as<IntImm>()) return {a, in_a + constant->value};
    const auto [b, in_b] = split_off_displacement(sum->b);
    return {Add::make(a, b), in_a + in_b};
  }
  if (const auto* difference = index.as<Sub>()) {
    const auto [a, in_a] = split_off_displacement(difference->a);
    return {Sub::make(a, difference->b), in_a};
  }
  if (const auto* product = index.as<Mul>(); product != nullptr && product->b.as<IntImm>() != nullptr) {
    const auto [a, in_a] = split_off_displacement(product->a);
    return {Mul::make(a, product->b), in_a * product->b.as<IntImm>()->value};
  }
  return {index};
}

Stmt with_displacements_last(const Stmt& code) { return DisplacementsLast().mutate(code); }

}  // namespace raglan::gen
