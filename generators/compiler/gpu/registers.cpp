#include "generators/compiler/gpu/registers.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "generators/compiler/passes/let_tracking.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

using namespace Halide;
using namespace Halide::Internal;

/// An index as a constant plus multiples of other terms. Halide's simplifier cannot be used to compare
/// indices, because it neither sees through their casts to 64 bits nor distributes every product.
struct LinearIndex {
  std::int64_t constant = 0;
  std::map<Expr, std::int64_t, IRDeepCompare> multiples;

  void add(const Expr& term, std::int64_t factor) {
    if (const auto number = as_const_int(term)) {
      constant += factor * *number;
    } else if (const auto* widened = term.as<Cast>()) {
      add(widened->value, factor);
    } else if (const auto* sum = term.as<Add>()) {
      add(sum->a, factor);
      add(sum->b, factor);
    } else if (const auto* difference = term.as<Sub>()) {
      add(difference->a, factor);
      add(difference->b, -factor);
    } else if (const auto* product = term.as<Mul>(); product != nullptr && is_const(product->b)) {
      add(product->a, factor * as_const_int(product->b).value_or(0));
    } else {
      multiples[term] += factor;
      if (multiples[term] == 0) multiples.erase(term);
    }
  }
};

/// Replaces each index into one array with the number of a register. A thread's elements are told apart by
/// their distance from the first one that it stores, which must be a constant.
class NumberRegisters : public LetTrackingMutator {
 public:
  explicit NumberRegisters(std::string array) : array_(std::move(array)) {}

  [[nodiscard]] int count() const { return static_cast<int>(registers_.size()); }

 private:
  using LetTrackingMutator::visit;

  Stmt visit(const For* loop) override {
    const ScopedValue<const For*> innermost(loop_, loop);
    return IRMutator::visit(loop);
  }

  [[nodiscard]] std::int64_t distance_of(const Expr& index) const {
    LinearIndex distance;
    distance.add(index, 1);
    distance.add(first_, -1);
    if (distance.multiples.empty()) return distance.constant;
    throw std::logic_error(format("a thread's elements of $ are $ apart, which is not a constant", array_,
                                  to_text(simplify(index - first_))));
  }

  Stmt visit(const Store* store) override {
    if (store->name != array_) return IRMutator::visit(store);
    const Expr index = expanded(store->index);
    if (!first_.defined()) first_ = index;
    const int number = registers_.try_emplace(distance_of(index), count()).first->second;
    return Store::make(array_, mutate(store->value), number, {}, const_true(), {});
  }

  [[nodiscard]] Expr load_at(const Type& type, const Expr& index) const {
    const auto found = first_.defined() ? registers_.find(distance_of(index)) : registers_.end();
    if (found == registers_.end()) {
      throw std::logic_error(format("a thread loads an element of $ that it has not stored", array_));
    }
    return Load::make(type, array_, found->second, {}, {}, const_true(), {});
  }

  Expr visit(const Load* load) override {
    if (load->name != array_) return IRMutator::visit(load);
    const Expr index = expanded(load->index);
    const auto extent =
        as_const_int(find_constant_bound(simplify(expanded(loop_->extent)), Direction::Upper));
    if (loop_->for_type != ForType::Serial || !extent || !expr_uses_var(index, loop_->name)) {
      return load_at(load->type, index);
    }
    Expr chosen;
    for (int i = 0; i < *extent; ++i) {
      const Expr value = load_at(load->type, substitute(loop_->name, loop_->min + i, index));
      chosen = i == 0 ? value : select(Variable::make(Int(32), loop_->name) == loop_->min + i, value, chosen);
    }
    return chosen;
  }

  std::string array_;
  const For* loop_ = nullptr;
  Expr first_;
  std::map<std::int64_t, int> registers_;  ///< By their distance from `first_`.
};

/// Halide puts a block's register arrays outside the loops over threads, and a thread's own arrays inside
/// them.
class ShrinkBlockArrays : public IRMutator {
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    return loop->for_type == ForType::GPUThread ? loop : IRMutator::visit(loop);
  }

  Stmt visit(const Allocate* array) override {
    if (array->memory_type != MemoryType::Register) return IRMutator::visit(array);
    NumberRegisters numbering(array->name);
    const Stmt body = numbering.mutate(mutate(array->body));
    return Allocate::make(array->name, array->type, array->memory_type, {numbering.count()}, const_true(),
                          body);
  }
};

}  // namespace

Stmt shrink_register_arrays(const Stmt& loop) { return ShrinkBlockArrays().mutate(loop); }

}  // namespace raglan::gen
