#include "host/lookup_table.h"

#include <algorithm>
#include <array>

#include "runtime/kernels/row_moves/gather_rows.h"
#include "runtime/ops/common/table_ids.h"

namespace raglan::ops {

TensorSpec plan(const LookupTableArgs& args) {
  const auto& [ids, table, padding_idx] = args;
  padding_row(padding_idx, table);
  const int kept = ids.rank() >= 2 && ids.shape()[ids.rank() - 1] == 1 ? ids.rank() - 1 : ids.rank();
  std::array<std::int64_t, max_rank + 1> sizes{};
  *std::copy_n(ids.shape().begin(), kept, sizes.begin()) = table.shape()[1];
  return {table.dtype(), checked_shape("the result's shape", std::span(sizes).first(kept + 1), table.dtype()),
          ids.lod()};
}

void run(const Context& context, const LookupTableArgs& args, const Tensor& out) {
  const auto& [ids, table, padding_idx] = args;
  const Rows from = Rows::of(table);
  const ErrorFlag error_flag = check_ids(context, "lookup_table", ids, table);
  const Rows to{TensorInternals::bytes(out), out.dtype(), ids.elements(), from.width};
  const Absent padding{padding_row(padding_idx, table)};
  gather_rows(context, from, {TensorInternals::bytes(ids), ids.dtype(), ids.elements(), 1}, to, padding,
              error_flag);
}

}  // namespace raglan::ops
