#include "host/sequence_reverse.h"

#include "runtime/kernels/row_moves/sequence_map.h"

namespace raglan::ops {

TensorSpec plan(const SequenceReverseArgs& args) { return args.x.spec(); }

void run(const Context& context, const SequenceReverseArgs& args, const Tensor& out) {
  map_sequences(context, SequenceMap::reversed, Rows::of(args.x), last_level(args.x.lod()), Rows::of(out));
}

}  // namespace raglan::ops
