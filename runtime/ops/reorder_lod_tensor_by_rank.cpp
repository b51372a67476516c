#include "host/reorder_lod_tensor_by_rank.h"

#include "runtime/core/context_internals.h"
#include "runtime/kernels/row_moves/gather_rows.h"
#include "runtime/kernels/row_moves/short_runs.h"

namespace raglan::ops {

TensorSpec plan(const ReorderLodTensorByRankArgs& args) {
  const auto& [x, table] = args;
  if (item_count(x) != table.size()) {
    refuse(StatusCode::invalid_shape, "x has {} item{s}, but rank_table ranks {}", item_count(x),
           table.size());
  }
  return {x.dtype(), x.shape(), x.lod().empty() ? Lod() : select_entries(x.lod(), 0, table.indices())};
}

void run(const Context& context, const ReorderLodTensorByRankArgs& args, const Tensor& out) {
  const auto& [x, table] = args;
  if (is_gpu(context)) {
    gpu::reorder(context, x, table, out);
    return;
  }
  if (x.lod().empty()) {
    gather_rows(context, Rows::of(x), Rows::of(table.indices()), Rows::of(out));
    return;
  }
  const FirstRows first_rows(x.lod(), 0);
  const std::span<const std::int64_t> items = table.indices();
  GatheredRuns{out.lod(), 0}.copy(context, Rows::of(x), Rows::of(out),
                                  [=](std::int64_t first, std::int64_t last, auto& runs) {
                                    for (const std::int64_t item : subrange(items, first, last)) {
                                      runs.add(first_rows[item], first_rows[item + 1]);
                                    }
                                  });
}

}  // namespace raglan::ops
