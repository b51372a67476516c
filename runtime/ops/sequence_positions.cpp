#include "host/sequence_positions.h"

#include "runtime/kernels/row_moves/sequence_map.h"

namespace raglan::ops {

TensorSpec plan(const SequencePositionsArgs& args) {
  return {DType::int64, Shape({args.x.shape()[0], 1}), args.x.lod()};
}

void run(const Context& context, const SequencePositionsArgs& args, const Tensor& out) {
  map_sequences(context, SequenceMap::numbered, Rows::of(out), last_level(args.x.lod()), Rows::of(out));
}

}  // namespace raglan::ops
