#include "generators/compiler/passes/grid.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>

namespace raglan::gen {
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

/// Removes the grid's loops from a nest, leaving their variables for the caller to define.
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
  explicit JoinLoops(const std::array<Expr, 3>& threads) : threads_(threads) {}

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
    // The thread counts may use a buffer's fields, whose definitions lowering has dropped, so those are
    // unpacked again.
    if (has_blocks) return strip_asserts(unpack_buffers(gpu_loop(block, points, ForType::GPUBlock, body)));
    return gpu_loop(
        block, (points - 1) / threads_[0] + 1, ForType::GPUBlock,
        gpu_loop(thread, threads_[0], ForType::GPUThread, IfThenElse::make(point < points, body)));
  }

  const std::array<Expr, 3>& threads_;
};

/// The pass is a class of its own so that `flatten_parallel_loops` can find it among a pipeline's passes.
class GridPass : public IRMutator {
 public:
  explicit GridPass(std::array<Expr, 3> threads) : threads(std::move(threads)) {}

  using IRMutator::mutate;
  Stmt mutate(const Stmt& whole) override {
    Stmt flattened = JoinLoops(threads).mutate(whole);
    if (flattened.same_as(whole)) {
      throw std::logic_error("the GPU schedule has no parallel loops to make a grid of");
    }
    return flattened;
  }

  std::array<Expr, 3> threads;
};

}  // namespace

void flatten_parallel_loops(Halide::Pipeline pipeline, const std::array<Expr, 3>& threads) {
  for (const Halide::CustomLoweringPass& added : pipeline.custom_lowering_passes()) {
    const auto* earlier = dynamic_cast<const GridPass*>(added.pass);
    if (earlier == nullptr) continue;
    if (std::ranges::equal(threads, earlier->threads,
                           [](const Expr& a, const Expr& b) { return equal(a, b); })) {
      return;
    }
    throw std::logic_error("the grids of one kernel must all have the same threads in a block");
  }
  pipeline.add_custom_lowering_pass(new GridPass(threads));
}

}  // namespace raglan::gen
