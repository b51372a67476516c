#include "host/sequence_positions.h"

#include "runtime/launch/spread.h"

namespace raglan::ops {

TensorSpec plan(const SequencePositionsArgs& args) {
  return {DType::int64, Shape({args.x.shape()[0], 1}), args.x.lod()};
}

void run(const Context& context, const SequencePositionsArgs& args, const Tensor& out) {
  spread_rows(context, Spread::numbered, Rows::of(out), last_level(args.x.lod()), Rows::of(out));
}

}  // namespace raglan::ops
