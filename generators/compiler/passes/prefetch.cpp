#include "generators/compiler/passes/prefetch.h"

#include <ranges>
#include <stdexcept>
#include <utility>
#include <vector>

#include "generators/compiler/passes/displacements.h"
#include "generators/compiler/passes/pass.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {
namespace {

using Halide::Expr;
using namespace Halide::Internal;

enum class Cache : std::uint8_t { l2 = 2, l1 = 3 };

/// Halide's intrinsic is the non-temporal prefetch, which keeps the line out of L2 and L3 and is often slower
/// than none. So this calls LLVM's.
Expr prefetch_line(const Expr& address, Cache level) {
  constexpr int for_reading = 0;
  constexpr int as_data = 1;
  return Call::make(
      Halide::Int(32), "llvm.prefetch.p0",
      {Halide::reinterpret(Halide::Handle(), address), for_reading, static_cast<int>(level), as_data},
      Call::Extern);
}

Expr prefetch_line(const std::string& buffer, const Expr& bytes) {
  const auto [base, displacement] = split_off_displacement(bytes);
  return prefetch_line(Halide::reinterpret<std::uint64_t>(Variable::make(Halide::Handle(), buffer)) +
                           Halide::cast<std::uint64_t>(base) + Expr(static_cast<std::uint64_t>(displacement)),
                       Cache::l1);
}

bool is_over(const For& loop, const std::string& variable) {
  return loop.name.ends_with("." + variable) || loop.name.ends_with("." + variable + ".rebased");
}

/// Removes a checked build's tests of promised indices. A prefetch may point anywhere, so its address must
/// not be tested.
class DropChecks : public IRMutator {
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    return call->is_intrinsic(Call::require) ? mutate(call->args[1]) : IRMutator::visit(call);
  }
};

/// Which accesses to prefetch for, and how far ahead.
struct Lookahead {
  std::string buffer, loop;
  Expr iterations = 0;
  Expr bytes = 0;
  bool stops_with_loop = true;
};

class PrefetchAccesses : public IRMutator {
 public:
  explicit PrefetchAccesses(Lookahead ahead) : ahead_(std::move(ahead)) {}

  bool matched = false;

 protected:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    const ScopedValue current(loop_, is_over(*loop, ahead_.loop) ? loop : loop_);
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

  /// Returns the value that `index` will have in the later iteration.
  [[nodiscard]] Expr later(Expr index) const {
    if (is_const_zero(ahead_.iterations)) return index;
    for (const auto& [name, value] : std::views::reverse(lets_)) index = substitute(name, value, index);
    const Expr now = Variable::make(Halide::Int(32), loop_->name);
    const Expr left = loop_->min + loop_->extent - 1 - now;
    return substitute(loop_->name,
                      now + (ahead_.stops_with_loop ? min(ahead_.iterations, left) : ahead_.iterations),
                      DropChecks().mutate(index));
  }

  /// The accesses of an unrolled loop come in order of address, so counting their bytes shows where each new
  /// cache line starts.
  Expr with_prefetches(const std::string& name, const Expr& index, Expr value) {
    const auto* ramp = index.as<Ramp>();
    if (loop_ == nullptr || name != ahead_.buffer || ramp == nullptr || !is_const_one(ramp->stride)) {
      return value;
    }
    const Halide::Type type = value.type();
    for (; covered_bytes_ < type.bytes() * type.lanes(); covered_bytes_ += line_bytes) {
      const Expr prefetch = prefetch_line(
          name, Halide::cast<std::int64_t>(later(ramp->base)) * type.bytes() + ahead_.bytes + covered_bytes_);
      matched = true;
      value = Call::make(type, Call::return_second, {prefetch, value}, Call::Intrinsic);
    }
    covered_bytes_ -= type.bytes() * type.lanes();
    return value;
  }

  Lookahead ahead_;
  const For* loop_ = nullptr;
  std::vector<std::pair<std::string, Expr>> lets_;  // The lets inside `loop_`.
  int covered_bytes_ = 0;
};

class PrefetchNextPanel : public IRMutator {
 public:
  PrefetchNextPanel(std::string outer, std::string inner, NextPanel panel)
      : outer_(std::move(outer)), inner_(std::move(inner)), panel_(std::move(panel)) {}

  bool matched = false;

 protected:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    const Expr done = Halide::cast<std::int64_t>(Variable::make(Halide::Int(32), loop->name) - loop->min);
    if (!is_over(*loop, inner_)) {
      const ScopedValue current(outer_done_, is_over(*loop, outer_) ? done : outer_done_);
      return IRMutator::visit(loop);
    }
    if (!outer_done_.defined()) {
      throw std::logic_error(format("prefetch: $ is in no loop over $", loop->name, outer_));
    }
    matched = true;
    const Expr address =
        panel_.address + Halide::cast<std::uint64_t>((outer_done_ * loop->extent + done) * panel_.step);
    const Stmt prefetch =
        IfThenElse::make(panel_.is_wanted, Evaluate::make(prefetch_line(address, Cache::l2)));
    return For::make(loop->name, loop->min, loop->extent, loop->for_type, loop->partition_policy,
                     loop->device_api, Block::make(prefetch, loop->body));
  }

 private:
  std::string outer_, inner_;
  NextPanel panel_;
  Expr outer_done_;  // How many iterations of the enclosing outer loop have finished.
};

void add_prefetch_pass(const Halide::Pipeline& pipeline, const Lookahead& ahead) {
  if (is_const_zero(ahead.iterations) && is_const_zero(ahead.bytes)) return;
  add_pass(pipeline, [ahead](const Stmt& whole) {
    PrefetchAccesses prefetch(ahead);
    Stmt result = prefetch.mutate(whole);
    if (!prefetch.matched) {
      throw std::logic_error(
          format("prefetch: no loop over $ has a dense vector access to $", ahead.loop, ahead.buffer));
    }
    return result;
  });
}

}  // namespace

void prefetch_for_later(const Halide::Pipeline& pipeline, const std::string& buffer,
                        const Halide::VarOrRVar& loop, const Expr& iterations) {
  add_prefetch_pass(pipeline, {.buffer = buffer, .loop = loop.name(), .iterations = iterations});
}

void prefetch_past_the_end(const Halide::Pipeline& pipeline, const std::string& buffer,
                           const Halide::VarOrRVar& loop, const Expr& iterations) {
  add_prefetch_pass(
      pipeline, {.buffer = buffer, .loop = loop.name(), .iterations = iterations, .stops_with_loop = false});
}

void prefetch_ahead(const Halide::Pipeline& pipeline, const std::string& buffer,
                    const Halide::VarOrRVar& loop, const Expr& bytes) {
  add_prefetch_pass(pipeline, {.buffer = buffer, .loop = loop.name(), .bytes = bytes});
}

void prefetch_next_panel(const Halide::Pipeline& pipeline, const Halide::VarOrRVar& outer,
                         const Halide::VarOrRVar& inner, const NextPanel& panel) {
  add_pass(pipeline, [outer = outer.name(), inner = inner.name(), panel](const Stmt& whole) {
    PrefetchNextPanel prefetch(outer, inner, panel);
    Stmt result = prefetch.mutate(whole);
    if (!prefetch.matched) {
      throw std::logic_error(format("prefetch: no loop over $ is inside one over $", inner, outer));
    }
    return result;
  });
}

}  // namespace raglan::gen
