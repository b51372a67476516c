#include "host/max_sequence_len.h"

#include "runtime/kernels/copy/copy.h"

namespace raglan::ops {

TensorSpec plan(const MaxSequenceLenArgs& /*args*/) { return {DType::int64, Shape({1})}; }

void run(const Context& context, const MaxSequenceLenArgs& args, const Tensor& out) {
  fill_elements(context, args.rank_table.longest(), out);
}

}  // namespace raglan::ops
