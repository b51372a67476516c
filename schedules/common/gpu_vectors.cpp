#include "schedules/common/gpu_vectors.h"

#include <algorithm>
#include <span>

#include "generators/compiler/passes/addresses.h"

namespace raglan::schedules {

using Halide::Expr;
using Halide::Stage;
using Halide::TailStrategy;

Expr is_vector_aligned(const Halide::OutputImageParam& buffer, int lanes) {
  Expr aligned = buffer.dim(0).stride() == 1 && buffer.width() % lanes == 0 &&
                 gen::address_of(buffer) % (lanes * buffer.type().bytes()) == 0;
  for (int d = 1; d < buffer.dimensions(); ++d) aligned = aligned && buffer.dim(d).stride() % lanes == 0;
  return aligned;
}

Expr all_vector_aligned(const std::vector<Halide::OutputImageParam>& buffers, int lanes) {
  Expr all = is_vector_aligned(buffers[0], lanes);
  for (const auto& buffer : std::span(buffers).subspan(1)) all = all && is_vector_aligned(buffer, lanes);
  return all;
}

namespace {

void vectorize_if(const Expr& condition, Stage stage, const Loops& loops, int lanes, Scheduler& scheduler) {
  const Halide::Var lane("lane");
  Stage wide = stage.specialize(condition);
  wide.split(loops[0], loops[0], lane, lanes, TailStrategy::RoundUp).vectorize(lane);
  thread_per_point(wide, loops, scheduler);
}

}  // namespace

void thread_per_vector(const Stage& stage, const Loops& loops,
                       const std::vector<Halide::OutputImageParam>& tensors, int lanes,
                       Scheduler& scheduler) {
  vectorize_if(all_vector_aligned(tensors, lanes), stage, loops, lanes, scheduler);
  thread_per_point(stage, loops, scheduler);
}

void map_in_vectors(Halide::Func out, const std::vector<Halide::ImageParam>& operands, Scheduler& scheduler,
                    Broadcast broadcast) {
  const std::vector<Halide::Var> position = out.args();
  const Loops loops(position.begin(), position.end());
  std::vector<Halide::OutputImageParam> tensors = out.output_buffers();
  tensors.insert(tensors.end(), operands.begin(), operands.end());
  int lanes = wide_lanes(out.types()[0]);
  for (const auto& tensor : tensors) lanes = std::min(lanes, wide_lanes(tensor.type()));
  for (std::size_t i = 0; (operands.size() > 1 || broadcast != Broadcast::any_or_none) && i < operands.size();
       ++i) {
    if (broadcast != Broadcast::any_or_none && i + 1 < operands.size()) continue;
    std::vector<Halide::OutputImageParam> others = tensors;
    others.erase(others.end() - std::ssize(operands) + i);
    vectorize_if(operands[i].dim(0).stride() == 0 && all_vector_aligned(others, lanes), out, loops, lanes,
                 scheduler);
  }
  if (broadcast != Broadcast::last) {
    vectorize_if(all_vector_aligned(tensors, lanes), out, loops, lanes, scheduler);
  }
  thread_per_point(out, loops, scheduler);
}

}  // namespace raglan::schedules
