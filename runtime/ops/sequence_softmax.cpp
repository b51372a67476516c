#include "host/sequence_softmax.h"

#include "runtime/kernels/softmax/softmax.h"

namespace raglan::ops {

TensorSpec plan(const SequenceSoftmaxArgs& args) { return args.x.spec(); }

void run(const Context& context, const SequenceSoftmaxArgs& args, const Tensor& out) {
  softmax_rows(context, SoftmaxMode::softmax, Rows::of(args.x), last_level(args.x.lod()), Rows::of(out));
}

}  // namespace raglan::ops
