#include "runtime/kernels/gemm/gemm.h"

#include <cstring>

#include "generators/kernels/gemm/constants.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/memory.h"
#include "runtime/kernels/gemm/tiled_gemm.h"

namespace raglan {
namespace {

/// How the result is cut up: by rows, and by columns if that leaves the threads too few tasks.
struct Tasks {
  Tasks(const Gemm& product, const TiledGemm& tiles, Threads threads, std::int64_t taps) {
    constexpr std::int64_t most_addresses = 8192;
    constexpr std::int64_t tasks_each = 16;
    constexpr std::int64_t worth_a_pass = 48;
    const std::int64_t rows = product.out.count;
    const std::int64_t strips = parts_in(product.out.width, strip_columns);
    const std::int64_t depth = std::max<std::int64_t>(product.weights.depth, panel_lanes);
    const double work =
        static_cast<double>(product.count()) * TiledGemm::work_of(rows, depth, product.out.width);
    workers = TiledGemm::threads_for(work, threads);

    const std::int64_t wanted = workers == 1 ? 1 : parts_in(workers * tasks_each, product.count());
    height =
        std::min(tiles.block_rows(depth), std::max<std::int64_t>(most_addresses / taps, tiles.tile_rows()));
    // Each cut across the rows is another pass over the weights.
    const std::int64_t most_down = std::max(rows / worth_a_pass, parts_in(workers, strips * product.count()));
    down = std::max(parts_in(rows, height), std::min(parts_in(wanted, strips), most_down));
    height = std::min(rounded_up(parts_in(rows, down), tiles.tile_rows()), rows);
    down = parts_in(rows, height);
    width = parts_in(strips, parts_in(wanted, down)) * strip_columns;
    across = parts_in(product.out.width, width);
  }

  int workers;
  std::int64_t height, width;
  std::int64_t down, across;
};

/// Says where the taps of rows `begin..end-1` are. `zeros` stands in for those outside their sequence.
void locate(const Gemm& product, std::int64_t begin, std::int64_t end, const std::byte* zeros,
            Address* addresses) {
  const Rows& x = product.x;
  if (product.window == nullptr) {
    for (std::int64_t row = begin; row < end; ++row) *addresses++ = address_of(x.row(row));
    return;
  }
  product.window->for_each(begin, end,
                           [&](std::int64_t, std::int64_t first, std::int64_t low, std::int64_t high) {
                             for (std::int64_t row = first; row < first + product.window->taps; ++row) {
                               *addresses++ = address_of(row >= low && row < high ? x.row(row) : zeros);
                             }
                           });
}

}  // namespace

std::int64_t Gemm::count() const {
  std::int64_t products = 1;
  for (const Batch& batch : batches) products *= batch.extent;
  return products;
}

Gemm Gemm::at(std::int64_t index) const {
  Gemm one = *this;
  one.batches = {};
  one.out.data = out.row(index * out.count);
  if (weights.depth == 0) return one;  // Neither operand has any memory.
  for (const auto& [extent, x_stride, weights_stride] : batches) {
    one.x.data += index % extent * x_stride * x.element_size();
    one.weights.data += index % extent * weights_stride * x.element_size();
    index /= extent;
  }
  return one;
}

void Gemm::run(const Context& context) const {
  if (out.empty() || count() == 0) return;
  if (is_gpu(context)) {
    gpu::multiply(context, *this);
    return;
  }
  const TiledGemm tiles(out.dtype);
  const std::int64_t taps = window != nullptr ? window->taps : 1;
  const Tasks tasks(*this, tiles, context, taps);
  const Scratch<std::byte> zeros(context, window != nullptr ? x.row_bytes() : 0);
  std::ranges::fill(zeros.span(), std::byte{0});
  const std::int64_t staging_bytes = TiledGemm::staging_bytes(weights);
  const std::int64_t bytes_each = staging_bytes + rounded_up(tasks.height * taps * 8, cache_line);
  const Scratch<std::byte> scratch(context, tasks.workers * bytes_each);

  const auto run_task = [&](std::int64_t task, std::byte* staging) {
    const Gemm one = at(task / tasks.across / tasks.down);
    const std::int64_t row = task / tasks.across % tasks.down * tasks.height;
    const std::int64_t rows = std::min(tasks.height, out.count - row);
    const std::int64_t column = task % tasks.across * tasks.width;
    const std::int64_t offset = column * out.element_size();
    auto* addresses = reinterpret_cast<Address*>(staging + staging_bytes);
    locate(one, row, row + rows, zeros.data(), addresses);
    tiles.multiply({addresses, rows, taps, x.width},
                   one.weights.columns(column, std::min(tasks.width, out.width - column)),
                   bias != nullptr ? bias + offset : nullptr, activation, one.out.row(row) + offset,
                   out.width, staging);
  };
  Threads(context)
      .at_most(tasks.workers)
      .split(count() * tasks.down * tasks.across, 1, [&](std::int64_t begin, std::int64_t end, int worker) {
        for (std::int64_t task = begin; task < end; ++task) {
          run_task(task, scratch.data() + worker * bytes_each);
        }
      });
}

}  // namespace raglan
