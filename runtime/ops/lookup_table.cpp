#include "host/lookup_table.h"

#include <algorithm>
#include <array>

#include "runtime/launch/forbidden.h"
#include "runtime/launch/gather_rows.h"

namespace raglan::ops {
namespace {

std::string describe_stray(Found stray, std::int32_t rows) {
  return format("ids holds {} at position {}, but table has {} row{s}", stray.value, stray.position, rows);
}

}  // namespace

TensorSpec plan(const LookupTableArgs& args) {
  const auto& [ids, table, padding_idx] = args;
  const std::int64_t rows = table.shape()[0];
  if (padding_idx && (*padding_idx < -rows || *padding_idx >= rows)) {
    refuse(StatusCode::out_of_range, "padding_idx is {}, expected {} to {}", *padding_idx, -rows, rows - 1);
  }
  const int kept = ids.rank() >= 2 && ids.shape()[ids.rank() - 1] == 1 ? ids.rank() - 1 : ids.rank();
  std::array<std::int64_t, max_rank + 1> sizes{};
  *std::copy_n(ids.shape().begin(), kept, sizes.begin()) = table.shape()[1];
  return {table.dtype(), checked_shape("the result's shape", std::span(sizes).first(kept + 1), table.dtype()),
          ids.lod()};
}

void run(const Context& context, const LookupTableArgs& args, const Tensor& out) {
  const auto& [ids, table, padding_idx] = args;
  const Rows from = Rows::of(table);
  const Gate gate = forbid(context, ids,
                           {"lookup_table", from.count, -1, StatusCode::out_of_range, describe_stray,
                            static_cast<std::int32_t>(from.count)});
  const Rows to{TensorInternals::bytes(out), out.dtype(), ids.elements(), from.width};
  const Absent padding{padding_idx ? static_cast<std::int32_t>((*padding_idx + from.count) % from.count)
                                   : -1};
  gather_rows(context, from, {TensorInternals::bytes(ids), ids.dtype(), ids.elements(), 1}, to, padding,
              gate);
}

}  // namespace raglan::ops
