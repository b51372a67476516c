#include "runtime/kernels/bags/bags.h"

#include <algorithm>

#include "generators/kernels/bags/variants.h"
#include "kernels/fold_blocks.h"
#include "kernels/reduce_bags.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/memory.h"
#include "runtime/kernels/segment_reduce/blocks.h"

namespace raglan {
namespace {

struct Pass {
  const Bags& bags;
  SegmentList segments;
  decltype(kernels::reduce_bags({}, {}, {}, {})) kernel =
      kernels::reduce_bags(bags.pool.reduction, bags.pool.x.dtype, segments.out.values.dtype,
                           bags.weights != nullptr ? BagWeights::given : BagWeights::none);

  /// A lookup reads a whole cache line even if the row is narrower, so narrow rows get smaller tasks.
  [[nodiscard]] std::int64_t task_bytes() const {
    return kernel.task_bytes() / cache_line * std::min<std::int64_t>(bags.pool.x.row_bytes(), cache_line);
  }

  void operator()(std::int64_t first, std::int64_t last, int /*worker*/) const {
    if (first == last) return;
    kernel({.table = bags.pool.x.buffer(),
            .ids = bags.ids.as_int32(),
            .weights = bags.weight_buffer(),
            .begins = Buffer(subrange(segments.begins, first, last)),
            .ends = Buffer(subrange(segments.ends, first, last)),
            .divisor = static_cast<int>(segments.divisor),
            .pad = bags.pool.pad,
            .out = segments.out.values.slice(first, last).buffer()});
  }
};

}  // namespace

void Bags::run(const Context& context, const ErrorFlag& error_flag) const {
  if (pool.out.empty()) return;
  if (is_gpu(context)) {
    gpu::reduce_bags(context, *this, error_flag);
  } else {
    reduce_in_blocks(context, pool, kernels::fold_blocks,
                     [&](const SegmentList& segments) { return Pass{*this, segments}; });
  }
}

}  // namespace raglan
