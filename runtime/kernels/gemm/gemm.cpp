#include "runtime/kernels/gemm/gemm.h"

#include "generators/kernels/gemm/panel_constants.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/memory.h"
#include "runtime/kernels/gemm/tiled_gemm.h"

namespace raglan {
namespace {

/// Splits the output into tasks for the threads: by rows, and also by columns if rows alone give too few
/// tasks.
struct Tasks {
  Tasks(const Gemm& gemm, const TiledGemm& tiles, Threads threads, std::int64_t taps) {
    constexpr std::int64_t max_addresses = 8192;
    constexpr std::int64_t tasks_each = 16;
    constexpr std::int64_t min_task_rows = 48;
    const std::int64_t rows = gemm.out.count;
    const std::int64_t strips = ceil_div(gemm.out.width, strip_columns);
    const std::int64_t k_size = std::max<std::int64_t>(gemm.weights.k_size, panel_lanes);
    const double work = static_cast<double>(gemm.count()) * TiledGemm::work_of(rows, k_size, gemm.out.width);
    workers = TiledGemm::threads_for(work, threads);

    const std::int64_t wanted = workers == 1 ? 1 : ceil_div(workers * tasks_each, gemm.count());
    height =
        std::min(tiles.block_rows(k_size), std::max<std::int64_t>(max_addresses / taps, tiles.tile_rows()));
    // Each block of rows reads all the weights again, so small blocks are avoided.
    const std::int64_t max_row_tasks =
        std::max(rows / min_task_rows, ceil_div(workers, strips * gemm.count()));
    row_tasks = std::max(ceil_div(rows, height), std::min(ceil_div(wanted, strips), max_row_tasks));
    height = std::min(round_up(ceil_div(rows, row_tasks), tiles.tile_rows()), rows);
    row_tasks = ceil_div(rows, height);
    width = ceil_div(strips, ceil_div(wanted, row_tasks)) * strip_columns;
    column_tasks = ceil_div(gemm.out.width, width);
  }

  int workers;
  std::int64_t height, width;
  std::int64_t row_tasks, column_tasks;
};

/// Writes the address of each tap of output rows `begin..end-1`. A tap that falls outside its sequence points
/// to `zeros`.
void locate_taps(const Gemm& gemm, std::int64_t begin, std::int64_t end, const std::byte* zeros,
                 Address* addresses) {
  const Rows& x = gemm.x;
  if (gemm.window == nullptr) {
    for (std::int64_t row = begin; row < end; ++row) *addresses++ = address_of(x.row(row));
    return;
  }
  gemm.window->for_each(begin, end,
                        [&](std::int64_t, std::int64_t first, std::int64_t low, std::int64_t high) {
                          for (std::int64_t row = first; row < first + gemm.window->taps; ++row) {
                            *addresses++ = address_of(row >= low && row < high ? x.row(row) : zeros);
                          }
                        });
}

}  // namespace

std::int64_t Gemm::count() const {
  std::int64_t gemm_count = 1;
  for (const Batch& batch : batches) gemm_count *= batch.extent;
  return gemm_count;
}

Gemm Gemm::at(std::int64_t index) const {
  Gemm one = *this;
  one.batches = {};
  one.out.data = out.row(index * out.count);
  if (weights.k_size == 0) return one;  // With K = 0, neither operand has any memory.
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
  const std::int64_t address_bytes = round_up(tasks.height * taps * 8, cache_line);
  const std::int64_t step =
      second_half > 0 ? std::min<std::int64_t>(gated_columns, tasks.width) : tasks.width;
  const std::int64_t bytes_each =
      staging_bytes + address_bytes + (second_half > 0 ? tasks.height * step * out.element_size() : 0);
  const Scratch<std::byte> scratch(context, tasks.workers * bytes_each);

  const auto run_task = [&](std::int64_t task, std::byte* staging) {
    const Gemm one = at(task / tasks.column_tasks / tasks.row_tasks);
    const std::int64_t row = task / tasks.column_tasks % tasks.row_tasks * tasks.height;
    const std::int64_t rows = std::min(tasks.height, out.count - row);
    const std::int64_t first = task % tasks.column_tasks * tasks.width;
    const std::int64_t end = std::min(first + tasks.width, out.width);
    auto* addresses = reinterpret_cast<Address*>(staging + staging_bytes);
    locate_taps(one, row, row + rows, zeros.data(), addresses);
    const GatheredRows gathered{addresses, rows, taps, x.width};
    const auto bias_at = [&](std::int64_t column) {
      return bias != nullptr ? bias + column * out.element_size() : nullptr;
    };
    for (std::int64_t column = first; column < end; column += step) {
      const std::int64_t count = std::min(step, end - column);
      Multiplier second;
      if (second_half > 0) {
        second = {staging + staging_bytes + address_bytes, step};
        tiles.multiply(gathered, one.weights.columns(second_half + column, count),
                       bias_at(out.width + column), Activation::identity, second.data, step, staging);
      }
      tiles.multiply(gathered, one.weights.columns(column, count), bias_at(column), activation,
                     one.out.row(row) + column * out.element_size(), out.width, staging, second);
    }
  };
  Threads(context)
      .at_most(tasks.workers)
      .split(count() * tasks.row_tasks * tasks.column_tasks, 1,
             [&](std::int64_t begin, std::int64_t end, int worker) {
               for (std::int64_t task = begin; task < end; ++task) {
                 run_task(task, scratch.data() + worker * bytes_each);
               }
             });
}

}  // namespace raglan
