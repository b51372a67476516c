#include "host/sequence_enumerate.h"

#include "runtime/core/columns.h"
#include "runtime/kernels/row_moves/sequence_map.h"

namespace raglan::ops {

TensorSpec plan(const SequenceEnumerateArgs& args) {
  const Tensor& x = args.x;
  check_column("x", x);
  return {x.dtype(), checked_shape("the result's shape", {x.shape()[0], args.win_size}, x.dtype()), x.lod()};
}

void run(const Context& context, const SequenceEnumerateArgs& args, const Tensor& out) {
  map_sequences(context, SequenceMap::windows, Rows::of(args.x), last_level(args.x.lod()), Rows::of(out),
                args.pad_value.bits);
}

}  // namespace raglan::ops
