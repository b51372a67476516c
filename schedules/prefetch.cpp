#include "schedules/prefetch.h"

#include <utility>

namespace raglan::schedules {
namespace {

using Halide::Expr;
using namespace Halide::Internal;

class PrefetchAhead : public IRMutator {
 public:
  PrefetchAhead(std::string buffer, Expr elements) : buffer_(std::move(buffer)), elements_(std::move(elements)) {}

 private:
  using IRMutator::visit;
  static constexpr int line_bytes = 64;

  Stmt visit(const For* loop) override {
    covered_bytes_ = 0;
    return IRMutator::visit(loop);
  }

  Expr visit(const Load* load) override {
    return with_prefetches(load->name, load->type, load->index, IRMutator::visit(load));
  }

  Stmt visit(const Store* store) override {
    const Expr value = with_prefetches(store->name, store->value.type(), store->index, mutate(store->value));
    return Store::make(store->name, value, mutate(store->index), store->param, store->predicate, store->alignment);
  }

  /// The accesses of an unrolled loop come in order, so counting their bytes finds each new line.
  Expr with_prefetches(const std::string& name, const Halide::Type& type, const Expr& index, Expr value) {
    const auto* ramp = index.as<Ramp>();
    if (name != buffer_ || ramp == nullptr || !is_const_one(ramp->stride)) return value;
    for (; covered_bytes_ < type.bytes() * type.lanes(); covered_bytes_ += line_bytes) {
      const Expr ahead = ramp->base + Halide::cast(ramp->base.type(), elements_ + covered_bytes_ / type.bytes());
      const Expr prefetch = Call::make(type.element_of(), Call::prefetch,
                                       {Variable::make(Halide::Handle(), name), ahead, 1, 1}, Call::Intrinsic);
      value = Call::make(type, Call::return_second, {prefetch, value}, Call::Intrinsic);
    }
    covered_bytes_ -= type.bytes() * type.lanes();
    return value;
  }

  std::string buffer_;
  Expr elements_;
  int covered_bytes_ = 0;
};

}  // namespace

void prefetch_ahead(Scheduler& scheduler, const std::string& buffer, const Expr& elements) {
  scheduler.pipeline.add_custom_lowering_pass(new PrefetchAhead(buffer, elements));
}

}  // namespace raglan::schedules
