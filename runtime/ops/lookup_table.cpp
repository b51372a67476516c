#include "host/lookup_table.h"

#include <algorithm>
#include <array>

#include "runtime/launch/find_in_range.h"
#include "runtime/launch/gather_rows.h"

namespace raglan::ops {
namespace {

template <class Index>
std::span<const Index> indices_in(const Tensor& ids) {
  return {static_cast<const Index*>(ids.data()), static_cast<std::size_t>(ids.elements())};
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
  if (const auto stray = find_in_range(context, ids, from.count, -1)) {
    refuse(StatusCode::out_of_range, "ids holds {} at position {}, but table has {} row{s}", stray->value,
           stray->position, from.count);
  }
  const Rows to{TensorInternals::bytes(out), out.dtype(), ids.elements(), from.width};
  const Absent padding{padding_idx ? static_cast<std::int32_t>((*padding_idx + from.count) % from.count)
                                   : -1};
  if (ids.dtype() == DType::int32) {
    gather_rows(context, from, indices_in<std::int32_t>(ids), to, padding);
  } else {
    gather_rows(context, from, indices_in<std::int64_t>(ids), to, padding);
  }
}

}  // namespace raglan::ops
