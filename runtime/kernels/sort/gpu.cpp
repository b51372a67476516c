#include <bit>

#include "generators/kernels/sort/constants.h"
#include "kernels/merge_runs_gpu.h"
#include "kernels/sort_runs_gpu.h"
#include "runtime/device/launcher.h"
#include "runtime/kernels/row_moves/ragged_tasks.h"
#include "runtime/kernels/sort/sort.h"

namespace raglan::gpu {

void sort_keys(const Context& context, Rows keys, const LodLevel& sequences, std::int64_t limit, Rows sorted,
               std::span<std::int32_t> order) {
  const Launcher launch(context);
  const RaggedTasks tasks(context, sequences);
  const auto end_bits = static_cast<int>(std::bit_width(static_cast<std::uint32_t>(sequences.longest - 1)));
  const int merges = std::max(end_bits - first_run_bits, 0);
  const ScratchRows spare_keys(context, keys.dtype, merges > 0 ? keys.count : 0, 1);
  const Scratch<std::int32_t> spare_order(context, spare_keys.rows.count);

  // The passes alternate between two pairs of arrays, and the last pass must write the caller's.
  struct Runs {
    Rows keys;
    std::span<std::int32_t> positions;
  };
  Runs to{sorted, order};
  Runs from{spare_keys.rows, spare_order.span()};
  if (merges % 2 == 1) std::swap(from, to);

  tasks.run(Threads::calling(), 0, keys.count, 1,
            [&](halide_buffer_t* offsets, std::int32_t begin, std::int32_t end) {
              launch(kernels::sort_runs_gpu(keys.dtype), {.offsets = offsets,
                                                          .begin = begin,
                                                          .end = end,
                                                          .keys = keys.column(),
                                                          .out_keys = to.keys.column(),
                                                          .out_positions = Buffer(to.positions)});
            });
  for (int run_bits = first_run_bits; run_bits < end_bits; ++run_bits) {
    std::swap(from, to);
    tasks.run(Threads::calling(), 0, keys.count, 1,
              [&](halide_buffer_t* offsets, std::int32_t begin, std::int32_t end) {
                launch(kernels::merge_runs_gpu(keys.dtype), {.offsets = offsets,
                                                             .begin = begin,
                                                             .end = end,
                                                             .keys = from.keys.column(),
                                                             .positions = Buffer(from.positions),
                                                             .run_bits = static_cast<std::uint32_t>(run_bits),
                                                             .limit = static_cast<int>(limit),
                                                             .out_keys = to.keys.column(),
                                                             .out_positions = Buffer(to.positions)});
              });
  }
}

}  // namespace raglan::gpu
