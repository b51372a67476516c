#include "schedules/common/prefetch.h"

#include <ranges>
#include <utility>
#include <vector>

namespace raglan::schedules {
namespace {

using Halide::Expr;
using namespace Halide::Internal;

enum class Cache : std::uint8_t { second = 2, first = 3 };

/// Halide's intrinsic is the non-temporal prefetch, which keeps the line out of L2 and L3 and is often slower
/// than none. So this calls LLVM's.
Expr prefetch_line(const Expr& address, Cache nearest) {
  constexpr int for_reading = 0;
  constexpr int as_data = 1;
  return Call::make(
      Halide::Int(32), "llvm.prefetch.p0",
      {Halide::reinterpret(Halide::Handle(), address), for_reading, static_cast<int>(nearest), as_data},
      Call::Extern);
}

Expr prefetch_line(const std::string& buffer, const Expr& bytes) {
  return prefetch_line(Halide::reinterpret<std::uint64_t>(Variable::make(Halide::Handle(), buffer)) +
                           Halide::cast<std::uint64_t>(bytes),
                       Cache::first);
}

bool is_over(const For& loop, const std::string& variable) {
  return loop.name.ends_with("." + variable) || loop.name.ends_with("." + variable + ".rebased");
}

/// A prefetch may point anywhere, so a checked build must not hold its address to the algorithm's promises.
class DropChecks : public IRMutator {
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    return call->is_intrinsic(Call::require) ? mutate(call->args[1]) : IRMutator::visit(call);
  }
};

class PrefetchForLater : public IRMutator {
 public:
  PrefetchForLater(std::string buffer, std::string variable, Expr iterations, Expr bytes,
                   bool stops_with_loop)
      : buffer_(std::move(buffer)),
        variable_(std::move(variable)),
        iterations_(std::move(iterations)),
        bytes_(std::move(bytes)),
        stops_with_loop_(stops_with_loop) {}

 protected:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    const ScopedValue current(loop_, is_over(*loop, variable_) ? loop : loop_);
    covered_bytes_ = 0;
    return IRMutator::visit(loop);
  }

  Expr visit(const Load* load) override {
    return with_prefetches(load->name, load->index, IRMutator::visit(load));
  }

  Stmt visit(const Store* store) override {
    const Expr value = with_prefetches(store->name, store->index, mutate(store->value));
    return Store::make(store->name, value, mutate(store->index), store->param, store->predicate,
                       store->alignment);
  }

  Stmt visit(const LetStmt* let) override { return visit_let(let); }
  Expr visit(const Let* let) override { return visit_let(let); }

 private:
  static constexpr int line_bytes = 64;

  template <class Node>
  decltype(Node::body) visit_let(const Node* let) {
    if (loop_ == nullptr) return IRMutator::visit(let);
    const Expr value = mutate(let->value);
    lets_.emplace_back(let->name, let->value);
    const auto body = mutate(let->body);
    lets_.pop_back();
    return Node::make(let->name, value, body);
  }

  /// What `index` will be in the later iteration.
  [[nodiscard]] Expr later(Expr index) const {
    if (is_const_zero(iterations_)) return index;
    for (const auto& [name, value] : std::views::reverse(lets_)) index = substitute(name, value, index);
    const Expr now = Variable::make(Halide::Int(32), loop_->name);
    const Expr left = loop_->min + loop_->extent - 1 - now;
    return substitute(loop_->name, now + (stops_with_loop_ ? min(iterations_, left) : iterations_),
                      DropChecks().mutate(index));
  }

  /// The accesses of an unrolled loop come in order, so counting their bytes finds each new line.
  Expr with_prefetches(const std::string& name, const Expr& index, Expr value) {
    const auto* ramp = index.as<Ramp>();
    if (loop_ == nullptr || name != buffer_ || ramp == nullptr || !is_const_one(ramp->stride)) return value;
    const Halide::Type type = value.type();
    for (; covered_bytes_ < type.bytes() * type.lanes(); covered_bytes_ += line_bytes) {
      const Expr prefetch = prefetch_line(
          name, Halide::cast<std::int64_t>(later(ramp->base)) * type.bytes() + (bytes_ + covered_bytes_));
      value = Call::make(type, Call::return_second, {prefetch, value}, Call::Intrinsic);
    }
    covered_bytes_ -= type.bytes() * type.lanes();
    return value;
  }

  std::string buffer_, variable_;
  Expr iterations_, bytes_;
  bool stops_with_loop_;
  const For* loop_ = nullptr;
  std::vector<std::pair<std::string, Expr>> lets_;  // Those inside `loop_`.
  int covered_bytes_ = 0;
};

class PrefetchNextPanel : public IRMutator {
 public:
  PrefetchNextPanel(std::string outer, std::string inner, Stream stream)
      : outer_(std::move(outer)), inner_(std::move(inner)), stream_(std::move(stream)) {}

 protected:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    const Expr done = Halide::cast<std::int64_t>(Variable::make(Halide::Int(32), loop->name) - loop->min);
    if (!is_over(*loop, inner_)) {
      const ScopedValue current(passes_, is_over(*loop, outer_) ? done : passes_);
      return IRMutator::visit(loop);
    }
    const Expr address =
        stream_.address + Halide::cast<std::uint64_t>((passes_ * loop->extent + done) * stream_.step);
    const Stmt prefetch =
        IfThenElse::make(stream_.is_wanted, Evaluate::make(prefetch_line(address, Cache::second)));
    return For::make(loop->name, loop->min, loop->extent, loop->for_type, loop->partition_policy,
                     loop->device_api, Block::make(prefetch, loop->body));
  }

 private:
  std::string outer_, inner_;
  Stream stream_;
  Expr passes_ = make_zero(Halide::Int(64));
};

}  // namespace

void prefetch_for_later(Scheduler& scheduler, const std::string& buffer, const Halide::VarOrRVar& variable,
                        const Expr& iterations) {
  if (is_const_zero(iterations)) return;
  scheduler.pipeline.add_custom_lowering_pass(
      new PrefetchForLater(buffer, variable.name(), iterations, 0, true));
}

void prefetch_past_the_end(Scheduler& scheduler, const std::string& buffer, const Halide::VarOrRVar& variable,
                           const Expr& iterations) {
  if (is_const_zero(iterations)) return;
  scheduler.pipeline.add_custom_lowering_pass(
      new PrefetchForLater(buffer, variable.name(), iterations, 0, false));
}

void prefetch_ahead(Scheduler& scheduler, const std::string& buffer, const Halide::VarOrRVar& variable,
                    const Expr& bytes) {
  if (is_const_zero(bytes)) return;
  scheduler.pipeline.add_custom_lowering_pass(new PrefetchForLater(buffer, variable.name(), 0, bytes, true));
}

void prefetch_next_panel(Scheduler& scheduler, const Halide::VarOrRVar& outer, const Halide::VarOrRVar& inner,
                         const Stream& stream) {
  scheduler.pipeline.add_custom_lowering_pass(new PrefetchNextPanel(outer.name(), inner.name(), stream));
}

}  // namespace raglan::schedules
