#include "host/sequence_reshape.h"

#include "runtime/kernels/copy/reshaped.h"

namespace raglan::ops {

TensorSpec plan(const SequenceReshapeArgs& args) {
  const Tensor& x = args.x;
  if (x.shape()[1] == args.new_dim) return x.spec();
  const LodLevel& sequences = last_level(x.lod());
  const Lod lod = with_lengths(x.lod(), [&](std::int64_t s) {
    const std::int64_t elements = sequences.length(s) * x.shape()[1];
    if (elements % args.new_dim != 0) {
      refuse(StatusCode::invalid_shape,
             "sequence {} of x has {} element{s}, which new_dim, {}, does not divide", s, elements,
             args.new_dim);
    }
    return elements / args.new_dim;
  });
  return {x.dtype(), checked_shape("the result's shape", {lod.rows(), args.new_dim}, x.dtype()), lod};
}

Tensor derive(const Context& context, const SequenceReshapeArgs& args, const TensorSpec& out) {
  return reshaped(context, args.x, out);
}

}  // namespace raglan::ops
