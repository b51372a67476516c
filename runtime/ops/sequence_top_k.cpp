#include "host/sequence_top_k.h"

#include "runtime/core/columns.h"
#include "runtime/kernels/sort/sort.h"

namespace raglan::ops {

SequenceTopKPlan plan(const SequenceTopKArgs& args) {
  check_column("x", args.x);
  const Lod lod = truncated(args.x.lod(), args.k);
  const Shape shape = with_rows(args.x.shape(), lod.rows());
  return {.out = {args.x.dtype(), shape, lod}, .index = {DType::int64, shape, lod}};
}

void run(const Context& context, const SequenceTopKArgs& args, const Tensor& out, const Tensor& index) {
  SegmentSort{Rows::of(args.x), last_level(args.x.lod()), args.largest, last_level(out.lod()),
              Rows::of(out),    Rows::of(index)}
      .run(context);
}

}  // namespace raglan::ops
