#include "generators/compiler/passes/software_pipeline.h"

#include <algorithm>
#include <stdexcept>

#include "generators/compiler/passes/let_tracking.h"
#include "generators/compiler/passes/pass.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

using namespace Halide;
using namespace Halide::Internal;

/// A load, in terms of variables that are defined outside the loop's body, and the registers that it fills.
struct EarlyLoad {
  Expr value;
  std::string registers = unique_name("loaded");

  [[nodiscard]] Expr index() const {
    return value.type().is_scalar() ? Expr(0) : Ramp::make(0, 1, value.type().lanes());
  }
  [[nodiscard]] Expr read() const {
    return Load::make(value.type(), registers, index(), {}, {}, const_true(value.type().lanes()), {});
  }
  [[nodiscard]] Stmt fill() const {
    return Store::make(registers, value, index(), {}, const_true(value.type().lanes()), {});
  }
};

/// Replaces each load of an input buffer with a read of registers.
class ReadRegisters : public LetTrackingMutator {
 public:
  std::vector<EarlyLoad> loads;
  int barriers_before_last_load = 0;

 private:
  using LetTrackingMutator::visit;

  auto visit_conditional(const auto* node) {
    const ScopedValue<bool> conditional(is_conditional_, true);
    return IRMutator::visit(node);
  }
  Stmt visit(const For* loop) override { return visit_conditional(loop); }
  Stmt visit(const IfThenElse* guard) override { return visit_conditional(guard); }

  Expr visit(const Call* call) override {
    if (call->is_intrinsic(Call::gpu_thread_barrier)) ++barriers_;
    return call->is_intrinsic(Call::if_then_else) ? visit_conditional(call) : IRMutator::visit(call);
  }

  Expr visit(const Load* load) override {
    if (!load->param.defined()) return IRMutator::visit(load);
    if (is_conditional_) throw std::logic_error(format("$ is not loaded in every iteration", load->name));
    barriers_before_last_load = barriers_;
    return loads.emplace_back(expanded(load)).read();
  }

  bool is_conditional_ = false;
  int barriers_ = 0;
};

class InsertBeforeBarrier : public IRMutator {
 public:
  InsertBeforeBarrier(Stmt inserted, int barrier) : inserted_(std::move(inserted)), barrier_(barrier) {}

 private:
  using IRMutator::visit;

  Stmt visit(const Evaluate* statement) override {
    const bool is_barrier = Call::as_intrinsic(statement->value, {Call::gpu_thread_barrier}) != nullptr;
    return is_barrier && barrier_-- == 0 ? Block::make(inserted_, statement) : statement;
  }

  Stmt inserted_;
  int barrier_;
};

class PipelineLoop : public IRMutator {
 public:
  explicit PipelineLoop(const std::string& variable) : suffix_("." + variable) {}

 private:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    if (!loop->name.ends_with(suffix_)) return IRMutator::visit(loop);
    ReadRegisters reading;
    Stmt body = reading.mutate(loop->body);
    if (reading.loads.empty()) return loop;

    std::vector<Stmt> fills;
    std::ranges::transform(reading.loads, std::back_inserter(fills), &EarlyLoad::fill);
    const auto fill_for = [&](const Expr& iteration) {
      return substitute(loop->name, iteration, Block::make(fills));
    };
    // The registers are refilled as soon as the tile has been stored.
    const Expr next = Variable::make(Int(32), loop->name) + 1;
    const Stmt refill = IfThenElse::make(next < loop->min + loop->extent, fill_for(next));
    body = InsertBeforeBarrier(refill, reading.barriers_before_last_load).mutate(body);

    Stmt result =
        Block::make(fill_for(loop->min), For::make(loop->name, loop->min, loop->extent, loop->for_type,
                                                   loop->partition_policy, loop->device_api, body));
    for (const auto& [value, registers] : reading.loads) {
      result =
          Allocate::make(registers, value.type().element_of(), MemoryType::Register, {value.type().lanes()},
                         const_true(), Block::make(result, Free::make(registers)));
    }
    return result;
  }

  std::string suffix_;
};

}  // namespace

void load_one_iteration_early(const Pipeline& pipeline, const RVar& r) {
  add_pass(pipeline, [variable = r.name()](const Stmt& whole) {
    Stmt result = PipelineLoop(variable).mutate(whole);
    if (result.same_as(whole)) throw std::logic_error(format("no loop over $ loads an input", variable));
    return result;
  });
}

}  // namespace raglan::gen
