#include "schedules/common/grid.h"

#include <ranges>

namespace raglan::schedules {
namespace {

using Halide::DeviceAPI;
using Halide::Expr;
using namespace Halide::Internal;

constexpr const char* joined = "joined";

bool is_grid_loop(const For* loop) {
  return (loop->for_type == ForType::Parallel || loop->for_type == ForType::GPUBlock) &&
         !loop->name.starts_with(joined);
}

Stmt gpu_loop(const std::string& name, const Expr& extent, ForType type, const Stmt& body) {
  return For::make(name, 0, extent, type, Halide::Partition::Never, DeviceAPI::Default_GPU, body);
}

/// Takes the loops of the grid out of a nest, and leaves their variables undefined.
class StripLoops : public IRMutator {
 public:
  explicit StripLoops(const std::array<Expr, 3>& threads) : threads_(threads) {}

  std::vector<const For*> loops;  ///< Outermost first.

 private:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    if (is_grid_loop(loop)) {
      loops.push_back(loop);
      return mutate(loop->body);
    }
    for (int d = 0; d < 3; ++d) {
      if (loop->name.ends_with(gpu_thread_name(d))) {
        return gpu_loop(loop->name, threads_[d], loop->for_type, mutate(loop->body));
      }
    }
    return loop;
  }

  const std::array<Expr, 3>& threads_;
};

class JoinLoops : public IRMutator {
 public:
  explicit JoinLoops(std::array<Expr, 3> threads) : threads_(std::move(threads)) {}

 private:
  using IRMutator::visit;

  Stmt visit(const For* outermost) override {
    if (!is_grid_loop(outermost)) return outermost;
    StripLoops nest(threads_);
    Stmt body = nest.mutate(outermost);
    const bool has_blocks = nest.loops.back()->for_type == ForType::GPUBlock;
    const std::string block = joined + gpu_block_name(0);
    const std::string thread = joined + gpu_thread_name(0);
    const auto index = [](const std::string& name) { return Variable::make(Halide::Int(32), name); };
    const Expr point = has_blocks ? index(block) : index(block) * threads_[0] + index(thread);
    Expr points = 1;
    for (const For* loop : std::views::reverse(nest.loops)) {
      const Expr rest = loop == nest.loops.back() ? point : point / points;
      const Expr next = point / (points *= loop->extent);
      body = LetStmt::make(loop->name, loop->min + (loop == outermost ? rest : rest - next * loop->extent),
                           body);
    }
    // The count of threads may read a buffer's fields, whose names lowering has dropped.
    if (has_blocks) return strip_asserts(unpack_buffers(gpu_loop(block, points, ForType::GPUBlock, body)));
    return gpu_loop(
        block, (points - 1) / threads_[0] + 1, ForType::GPUBlock,
        gpu_loop(thread, threads_[0], ForType::GPUThread, IfThenElse::make(point < points, body)));
  }

  std::array<Expr, 3> threads_;
};

}  // namespace

void thread_per_point(Halide::Stage stage, const Loops& loops, Scheduler& scheduler) {
  for (const Halide::VarOrRVar& loop : loops) stage.parallel(loop).never_partition(loop);
  scheduler.pipeline.add_custom_lowering_pass(new JoinLoops({scheduler.knobs["block_threads"], 1, 1}));
}

void block_per_point(Halide::Stage stage, const Loops& loops, const std::array<Expr, 3>& threads,
                     Scheduler& scheduler) {
  for (const Halide::VarOrRVar& loop : loops) stage.parallel(loop).never_partition(loop);
  stage.gpu_blocks(loops[0], loops[1]);
  scheduler.pipeline.add_custom_lowering_pass(new JoinLoops(threads));
}

}  // namespace raglan::schedules
