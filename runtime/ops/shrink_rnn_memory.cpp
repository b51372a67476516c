#include "host/shrink_rnn_memory.h"

namespace raglan::ops {

TensorSpec plan(const ShrinkRnnMemoryArgs& args) {
  const Tensor& x = args.x;
  const std::int64_t kept = args.rank_table.longer_than(args.i);
  if (item_count(x) < kept) {
    refuse(StatusCode::invalid_shape, "x has {} item{s}, but rank_table has {} at step {}", item_count(x),
           kept, args.i);
  }
  if (item_count(x) == kept) return x.spec();
  LodBuilder lod(x.lod().depth());
  lod.append(x.lod(), 0, 0, kept);
  return {x.dtype(), with_rows(x.shape(), FirstRows(x.lod(), 0)[kept]), std::move(lod).finish()};
}

Tensor derive(const Context& /*context*/, const ShrinkRnnMemoryArgs& args, const TensorSpec& out) {
  return TensorInternals::view(args.x, out, TensorInternals::strides(args.x));
}

}  // namespace raglan::ops
