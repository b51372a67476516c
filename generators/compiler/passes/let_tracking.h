#pragma once

#include <Halide.h>

#include <ranges>
#include <string>
#include <utility>
#include <vector>

namespace raglan::gen {

/// A mutator that knows the lets around the node that it is visiting.
class LetTrackingMutator : public Halide::Internal::IRMutator {
 protected:
  using IRMutator::visit;

  Halide::Expr visit(const Halide::Internal::Let* let) override { return visit_let<Halide::Expr>(let); }
  Halide::Internal::Stmt visit(const Halide::Internal::LetStmt* let) override {
    return visit_let<Halide::Internal::Stmt>(let);
  }

  /// Returns `value` in terms of variables that are defined outside the code that is being mutated.
  [[nodiscard]] Halide::Expr expanded(Halide::Expr value) const {
    for (const auto& [name, bound] : std::views::reverse(lets_)) {
      value = Halide::Internal::substitute(name, bound, value);
    }
    return value;
  }

 private:
  template <class Code>
  Code visit_let(const auto* let) {
    lets_.emplace_back(let->name, let->value);
    Code result = IRMutator::visit(let);
    lets_.pop_back();
    return result;
  }

  std::vector<std::pair<std::string, Halide::Expr>> lets_;
};

}  // namespace raglan::gen
