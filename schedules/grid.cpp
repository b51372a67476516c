#include "schedules/grid.h"

#include <ranges>

namespace raglan::schedules {
namespace {

using Halide::DeviceAPI;
using Halide::Expr;
using namespace Halide::Internal;

constexpr Knob block_threads{"gpu_block_threads", 256, 32, 1024};

constexpr const char* joined = "joined";

bool is_grid_loop(const For* loop) {
  return (loop->for_type == ForType::Parallel || loop->for_type == ForType::GPUBlock) &&
         !loop->name.starts_with(joined);
}

/// Takes the loops of the grid out of a nest, and leaves their variables undefined.
class StripLoops : public IRMutator {
 public:
  std::vector<const For*> loops;  ///< Outermost first.

 private:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    if (!is_grid_loop(loop)) return loop;
    loops.push_back(loop);
    return mutate(loop->body);
  }
};

class JoinLoops : public IRMutator {
 public:
  explicit JoinLoops(int threads) : threads_(threads) {}

 private:
  using IRMutator::visit;

  static Stmt gpu_loop(const Expr& index, const Expr& extent, ForType type, const Stmt& body) {
    return For::make(index.as<Variable>()->name, 0, extent, type, Halide::Partition::Never,
                     DeviceAPI::Default_GPU, body);
  }

  Stmt visit(const For* outermost) override {
    if (!is_grid_loop(outermost)) return outermost;
    StripLoops nest;
    Stmt body = nest.mutate(outermost);
    const bool has_blocks = nest.loops.back()->for_type == ForType::GPUBlock;
    const Expr block = Variable::make(Halide::Int(32), joined + gpu_block_name(0));
    const Expr thread = Variable::make(Halide::Int(32), joined + gpu_thread_name(0));
    const Expr point = has_blocks ? block : block * threads_ + thread;

    Expr points = 1;
    for (const For* loop : std::views::reverse(nest.loops)) {
      const Expr rest = loop == nest.loops.back() ? point : point / points;
      const Expr next = point / (points *= loop->extent);
      body = LetStmt::make(loop->name, loop->min + (loop == outermost ? rest : rest - next * loop->extent),
                           body);
    }
    if (has_blocks) return gpu_loop(block, points, ForType::GPUBlock, body);
    return gpu_loop(block, (points - 1) / threads_ + 1, ForType::GPUBlock,
                    gpu_loop(thread, threads_, ForType::GPUThread, IfThenElse::make(point < points, body)));
  }

  int threads_;
};

}  // namespace

void thread_per_point(Halide::Stage stage, const Loops& loops, Scheduler& scheduler) {
  for (const Halide::VarOrRVar& loop : loops) stage.parallel(loop).never_partition(loop);
  scheduler.pipeline.add_custom_lowering_pass(new JoinLoops(scheduler.knobs[block_threads]));
}

void block_per_point(Halide::Stage stage, const Loops& loops, Scheduler& scheduler) {
  for (const Halide::VarOrRVar& loop : loops) stage.parallel(loop).never_partition(loop);
  stage.gpu_blocks(loops[0], loops[1]);
  scheduler.pipeline.add_custom_lowering_pass(new JoinLoops(0));
}

}  // namespace raglan::schedules
