#pragma once

#include <algorithm>
#include <array>

#include "generators/kernels/random/constants.h"
#include "runtime/dispatch/parallel.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// The random kernels write whole groups of `draw_group` values. This fills a contiguous tensor by calling
/// `draw(first_group, groups)`, where `groups` has one group in each row and at most `max_groups` rows. A
/// partial last group goes through a temporary buffer.
void for_each_draw(Threads threads, const Tensor& out, std::int64_t task_bytes, std::int64_t max_groups,
                   const auto& draw) {
  const Rows whole{TensorInternals::bytes(out), out.dtype(), out.elements() / draw_group, draw_group};
  threads.split(whole.count, grain_of(task_bytes, whole.row_bytes()),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                  for (; begin < end; begin += max_groups) {
                    draw(begin, whole.slice(begin, std::min(begin + max_groups, end)));
                  }
                });
  if (const std::int64_t rest = out.elements() % draw_group; rest > 0) {
    alignas(64) std::array<std::byte, draw_group * sizeof(double)> last;
    draw(whole.count, Rows{last.data(), out.dtype(), 1, draw_group});
    std::copy_n(last.data(), rest * whole.element_size(), whole.row(whole.count));
  }
}

}  // namespace raglan
