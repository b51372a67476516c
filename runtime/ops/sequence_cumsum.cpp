#include "host/sequence_cumsum.h"

#include "runtime/kernels/scan/scan.h"

namespace raglan::ops {

TensorSpec plan(const SequenceCumsumArgs& args) { return args.x.spec(); }

void run(const Context& context, const SequenceCumsumArgs& args, const Tensor& out) {
  running_sums(context, Rows::of(args.x), last_level(args.x.lod()), {args.exclusive, args.reverse},
               Rows::of(out));
}

}  // namespace raglan::ops
