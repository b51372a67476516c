#include "host/sequence_expand_as.h"

#include "runtime/kernels/row_moves/sequence_map.h"

namespace raglan::ops {

TensorSpec plan(const SequenceExpandAsArgs& args) {
  const auto& [x, y] = args;
  if (x.shape()[0] != y.lod().sequences()) {
    refuse(StatusCode::invalid_shape, "x has {} row{s}, but y has {} sequence{s}", x.shape()[0],
           y.lod().sequences());
  }
  return {x.dtype(), checked_shape("the result's shape", with_rows(x.shape(), y.lod().rows()), x.dtype()),
          y.lod()};
}

void run(const Context& context, const SequenceExpandAsArgs& args, const Tensor& out) {
  map_sequences(context, SequenceMap::repeated, Rows::of(args.x), last_level(args.y.lod()), Rows::of(out));
}

}  // namespace raglan::ops
