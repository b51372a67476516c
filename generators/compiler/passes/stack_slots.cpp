#include "generators/compiler/passes/stack_slots.h"

#include <cstdint>
#include <string>
#include <vector>

namespace raglan::gen {
namespace {

using Halide::Expr;
using Halide::MemoryType;
using namespace Halide::Internal;

/// Larger allocations go on sharing slots, which keeps the stack small.
constexpr std::int64_t max_bytes = 512;

bool is_small(const Allocate& allocation) {
  const std::int64_t bytes = std::int64_t{allocation.constant_allocation_size()} * allocation.type.bytes();
  const MemoryType memory = allocation.memory_type;
  return bytes > 0 && bytes <= max_bytes && !allocation.new_expr.defined() &&
         (memory == MemoryType::Auto || memory == MemoryType::Stack || memory == MemoryType::Register);
}

/// Removes the small allocations, and gives each a name that no other has.
class LiftAllocations : public IRMutator {
 public:
  struct Slot {
    std::string name;
    const Allocate* original;
  };
  std::vector<Slot> slots;

 private:
  using IRMutator::visit;

  [[nodiscard]] std::string renamed(const std::string& name) const {
    const std::string* found = names_.find(name);
    return found != nullptr ? *found : name;
  }

  Stmt visit(const Allocate* allocation) override {
    if (!is_small(*allocation)) return IRMutator::visit(allocation);
    slots.push_back({allocation->name + ".slot" + std::to_string(slots.size()), allocation});
    const ScopedBinding<std::string> binding(names_, allocation->name, slots.back().name);
    return mutate(allocation->body);
  }

  Stmt visit(const Free* free) override { return names_.contains(free->name) ? Evaluate::make(0) : free; }

  Expr visit(const Variable* variable) override {
    return names_.contains(variable->name) ? Variable::make(variable->type, renamed(variable->name))
                                           : variable;
  }

  Expr visit(const Load* load) override {
    return Load::make(load->type, renamed(load->name), mutate(load->index), load->image, load->param,
                      mutate(load->predicate), load->alignment);
  }

  Stmt visit(const Store* store) override {
    return Store::make(renamed(store->name), mutate(store->value), mutate(store->index), store->param,
                       mutate(store->predicate), store->alignment);
  }

  Scope<std::string> names_;
};

}  // namespace

Stmt with_own_stack_slots(const Stmt& code) {
  LiftAllocations lift;
  Stmt lifted = lift.mutate(code);
  for (const auto& [name, original] : lift.slots) {
    lifted = Allocate::make(name, original->type, original->memory_type, original->extents, const_true(),
                            lifted, {}, {}, original->padding);
  }
  return lifted;
}

}  // namespace raglan::gen
