#include "host/sequence_unpad.h"

#include "runtime/core/columns.h"
#include "runtime/kernels/row_moves/padding.h"

namespace raglan::ops {

TensorSpec plan(const SequenceUnpadArgs& args) {
  const Shape& padded = args.x.shape();
  check_column("length", args.length, padded[0], "row of x");
  const HostColumn lengths(args.length);
  const Lod lod = with_inner_level(
      {}, offsets_from(padded[0], [&](std::int64_t s) {
        if (lengths[s] < 0 || lengths[s] > padded[1]) {
          refuse(StatusCode::out_of_range, "length holds {} at position {}, expected 0 to {}, the steps of x",
                 lengths[s], s, padded[1]);
        }
        return lengths[s];
      }));
  const Shape steps = padded.rank() == 2 ? Shape({0, 1}) : Shape(IntList(padded.begin() + 1, padded.end()));
  return {args.x.dtype(), with_rows(steps, lod.rows()), lod};
}

void run(const Context& context, const SequenceUnpadArgs& args, const Tensor& out) {
  const Tensor& x = args.x;
  const Rows rows = Rows::of(out);
  unpad_rows(context, {TensorInternals::bytes(x), rows.dtype, x.shape()[0] * x.shape()[1], rows.width},
             last_level(out.lod()), rows);
}

}  // namespace raglan::ops
