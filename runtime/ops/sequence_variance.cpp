#include "host/sequence_variance.h"

#include "runtime/kernels/scan/scan.h"

namespace raglan::ops {

TensorSpec plan(const SequenceVarianceArgs& args) { return one_row_per_sequence(args.x); }

void run(const Context& context, const SequenceVarianceArgs& args, const Tensor& out) {
  variances(context, Rows::of(args.x), last_level(args.x.lod()), args.ddof, args.pad_value.bits,
            Rows::of(out));
}

}  // namespace raglan::ops
