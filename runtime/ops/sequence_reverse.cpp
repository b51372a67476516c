#include "host/sequence_reverse.h"

#include "runtime/launch/spread.h"

namespace raglan::ops {

TensorSpec plan(const SequenceReverseArgs& args) { return args.x.spec(); }

void run(const Context& context, const SequenceReverseArgs& args, const Tensor& out) {
  spread_rows(context, Spread::reversed, Rows::of(args.x), last_level(args.x.lod()), Rows::of(out));
}

}  // namespace raglan::ops
