#include "host/sequence_scatter.h"

#include <algorithm>
#include <cstring>

#include "kernels/sequence_scatter.h"
#include "kernels/sequence_scatter_dense.h"
#include "runtime/core/columns.h"
#include "runtime/dispatch/launch.h"
#include "runtime/ops/common/column_ids.h"

namespace raglan::ops {

TensorSpec plan(const SequenceScatterArgs& args) {
  const auto& [x, index, updates] = args;
  check_column("index", index);
  check_column("updates", updates, index.shape()[0], "row of index");
  if (updates.lod() != index.lod()) {
    refuse(StatusCode::invalid_lod, "updates and index have different LoDs, expected the same one");
  }
  if (x.shape()[0] != index.lod().sequences()) {
    refuse(StatusCode::invalid_shape, "x has {} row{s}, but index has {} sequence{s}", x.shape()[0],
           index.lod().sequences());
  }
  return x.spec();
}

void run(const Context& context, const SequenceScatterArgs& args, const Tensor& out) {
  const Rows x = Rows::of(args.x);
  const Rows index = Rows::of(args.index);
  const ErrorFlag error_flag = check_columns(context, "sequence_scatter", args.index, x.width);
  if (x.empty()) return;
  auto kernel = kernels::sequence_scatter(x.dtype);
  const bool is_dense = x.count * x.width <= 4 * index.count;
  if (is_dense) kernel.replace_cpu_code(kernels::sequence_scatter_dense(x.dtype));
  const LodTable offsets = LodTable::of_offsets(context, last_level(args.index.lod()));

  // Each worker has accumulators for the `grain` rows that it processes at a time.
  constexpr std::int64_t gpu_bytes = std::int64_t{1} << 28;
  constexpr std::int64_t sum_bytes = sizeof(std::uint64_t);
  const std::int64_t bytes_each = (x.width + 2 * index.count / x.count) * sum_bytes;
  const std::int64_t grain =
      std::min(x.count, grain_of(is_gpu(context) ? gpu_bytes : kernel.task_bytes(), bytes_each));
  const Threads threads = threads_of(context);
  const Scratch<std::uint64_t> sums(context, threads.workers(x.count, grain) * grain * x.width);
  threads.split(x.count, grain, [&](std::int64_t begin, std::int64_t end, int worker) {
    for (; begin < end; begin += grain) {
      const std::int64_t stop = std::min(begin + grain, end);
      const Rows from = x.slice(begin, stop);
      const Rows to = Rows::of(out).slice(begin, stop);
      // With few updates most of the work is the copy, which the C library does fastest.
      const bool copies_here = !is_dense && !is_gpu(context) && to.data != from.data;
      if (copies_here) std::memcpy(to.data, from.data, from.count * from.row_bytes());
      run_kernel(context, kernel,
                 {.x = from.buffer(),
                  .index = index.as_int32(),
                  .updates = Rows::of(args.updates).column(),
                  .offsets = Buffer(subrange(offsets.span(), begin, stop + 1)),
                  .is_copied = copies_here || to.data == from.data,
                  .sums = Buffer::rows_of(sums.data() + worker * grain * x.width, {x.width, 1},
                                          {stop - begin, x.width}),
                  .out = to.buffer()},
                 error_flag);
    }
  });
}

}  // namespace raglan::ops
