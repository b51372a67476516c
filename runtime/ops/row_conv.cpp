#include "host/row_conv.h"

#include "kernels/row_conv.h"
#include "runtime/core/context_internals.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/gemm/gemm.h"

namespace raglan::ops {

TensorSpec plan(const RowConvArgs& args) {
  const Shape& filter = args.filter.shape();
  if (filter[0] < 1 || filter[1] != args.x.shape()[1]) {
    refuse(StatusCode::invalid_shape, "filter has shape {}, expected 1 row or more of {}, like those of x",
           filter, args.x.shape()[1]);
  }
  return args.x.spec();
}

void run(const Context& context, const RowConvArgs& args, const Tensor& out) {
  const Rows x = Rows::of(args.x);
  const Rows filter = Rows::of(args.filter);
  if (x.empty()) return;
  const LodLevel& sequences = last_level(args.x.lod());
  const Window window{.from = sequences, .to = sequences, .taps = filter.count, .start = 0, .stride = 1};
  const auto kernel = kernels::row_conv(x.dtype);
  const auto convolve = [&](std::int64_t first, std::span<const std::int32_t> rows_left) {
    run_kernel(context, kernel,
               {.x = x.from(first).buffer(),
                .filter = filter.buffer(),
                .rows_left = Buffer(rows_left),
                .out = Rows::of(out).slice(first, first + std::ssize(rows_left)).buffer()});
  };
  if (is_gpu(context)) {
    const auto rows_left = gpu::cached_rows_left(context, window);
    for_each_chunk(x, [&](std::int64_t begin, std::int64_t end) {
      convolve(begin, {rows_left.get() + begin, rows_left.get() + end});
    });
    return;
  }
  const std::int64_t grain =
      grain_of(kernel.task_bytes(), x.row_bytes() * std::min(filter.count, sequences.longest));
  Threads(context).split(x.count, grain, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    std::array<std::int32_t, 256> rows_left;
    for (std::int64_t first = begin; first < end; first += std::ssize(rows_left)) {
      const std::int64_t last = std::min(first + std::ssize(rows_left), end);
      window.for_each(first, last,
                      [&](std::int64_t row, std::int64_t, std::int64_t, std::int64_t sequence_end) {
                        rows_left[row - first] = static_cast<std::int32_t>(sequence_end - row);
                      });
      convolve(first, std::span(rows_left).first(last - first));
    }
  });
}

}  // namespace raglan::ops
