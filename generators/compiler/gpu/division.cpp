#include "generators/compiler/gpu/division.h"

#include <map>

namespace raglan::gen {
namespace {

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace Halide::Internal;

/// Collects the names of the variables and buffers whose values are known only on the device.
class DeviceNames : public IRVisitor {
 public:
  Scope<> names;

 private:
  using IRVisitor::visit;

  void add(const auto* node) {
    names.push(node->name);
    IRVisitor::visit(node);
  }
  void visit(const For* node) override { add(node); }
  void visit(const Let* node) override { add(node); }
  void visit(const LetStmt* node) override { add(node); }
  void visit(const Load* node) override { add(node); }
};

class Divide : public IRMutator {
 public:
  Divide(const Scope<>& on_device, Lets& reciprocals) : on_device_(on_device), reciprocals_(reciprocals) {}

 private:
  using IRMutator::visit;

  struct Reciprocal {
    Expr factor, shift;
  };

  [[nodiscard]] bool is_known_to_host(const Expr& divisor) const {
    return divisor.type() == Int(32) && !is_const(divisor) && !expr_uses_vars(divisor, on_device_);
  }

  Expr on_host(const Expr& value) {
    return Variable::make(value.type(), reciprocals_.emplace_back(unique_name("reciprocal"), value).first);
  }

  Expr quotient(const Expr& dividend, const Expr& divisor) {
    if (!known_.contains(divisor)) {
      const Expr d = u32(max(divisor, 1));
      const Expr shift = 32 - count_leading_zeros(d - 1);
      known_[divisor] = {on_host(u32((((u64(1) << shift) - d) << 32) / d + 1)), on_host(shift)};
    }
    const auto& [factor, shift] = known_.at(divisor);
    // Halide's division rounds down, so a negative dividend is complemented first, and so is its quotient.
    const Expr sign = dividend >> 31;
    const Expr n = u32(dividend ^ sign);
    return common_subexpression_elimination(i32((u32((u64(n) * u64(factor)) >> 32) + n) >> shift) ^ sign);
  }

  Expr visit(const Div* op) override {
    return is_known_to_host(op->b) ? quotient(mutate(op->a), op->b) : IRMutator::visit(op);
  }

  Expr visit(const Mod* op) override {
    if (!is_known_to_host(op->b)) return IRMutator::visit(op);
    const Expr dividend = mutate(op->a);
    return dividend - quotient(dividend, op->b) * op->b;
  }

  const Scope<>& on_device_;
  Lets& reciprocals_;
  std::map<Expr, Reciprocal, IRDeepCompare> known_;
};

}  // namespace

Stmt divide_by_reciprocals(const Stmt& loop, Lets& reciprocals) {
  DeviceNames on_device;
  loop.accept(&on_device);
  return Divide(on_device.names, reciprocals).mutate(loop);
}

}  // namespace raglan::gen
