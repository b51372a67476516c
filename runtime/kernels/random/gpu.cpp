#include "generators/kernels/random/constants.h"
#include "kernels/draw.h"
#include "kernels/draw_until_accepted.h"
#include "runtime/core/memory.h"
#include "runtime/device/launcher.h"
#include "runtime/kernels/random/random.h"

namespace raglan::gpu {
namespace {

/// The GPU version of `for_each_draw` in "runtime/kernels/random/draw_groups.h".
void for_each_draw(const Context& context, const Tensor& out, const auto& draw) {
  const Rows whole{TensorInternals::bytes(out), out.dtype(), out.elements() / draw_group, draw_group};
  const std::int64_t rest = out.elements() % draw_group;
  const Scratch<std::byte> last(context, rest > 0 ? whole.row_bytes() : 0);
  for_each_chunk(whole, [&](std::int64_t begin, std::int64_t end) { draw(begin, whole.slice(begin, end)); });
  if (rest == 0) return;
  draw(whole.count, Rows{last.data(), out.dtype(), 1, draw_group});
  const Queue& queue = Queue::of(context);
  queue.driver.copy(queue.stream, whole.row(whole.count), last.data(), rest * whole.element_size());
}

}  // namespace

void draw(const Context& context, Distribution distribution, std::uint64_t seed, double scale,
          init::StoredRange range, const Tensor& out) {
  for_each_draw(context, out, [&](std::uint64_t first_group, Rows groups) {
    Launcher{context}(kernels::draw(distribution, out.dtype()).gpu, {.seed = seed,
                                                                     .first_group = first_group,
                                                                     .scale = scale,
                                                                     .low = range.low,
                                                                     .high = range.high,
                                                                     .out = groups.buffer()});
  });
}

void draw_until_accepted(const Context& context, const init::Proposal& proposal, std::uint64_t seed,
                         init::StoredRange range, const Tensor& out) {
  for_each_draw(context, out, [&](std::uint64_t first_group, Rows groups) {
    Launcher{context}(kernels::draw_until_accepted(proposal.distribution, out.dtype()),
                      {.seed = seed,
                       .first_group = first_group,
                       .scale = proposal.scale,
                       .low = range.low,
                       .high = range.high,
                       .shift = proposal.shift,
                       .least = proposal.least,
                       .most = proposal.most,
                       .log_accept0 = proposal.log_accept[0],
                       .log_accept1 = proposal.log_accept[1],
                       .log_accept2 = proposal.log_accept[2],
                       .out = groups.buffer()});
  });
}

}  // namespace raglan::gpu
