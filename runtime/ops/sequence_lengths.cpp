#include "host/sequence_lengths.h"

#include "runtime/dispatch/launch.h"

namespace raglan::ops {

TensorSpec plan(const SequenceLengthsArgs& args) {
  const Lod& lod = args.x.lod();
  return {DType::int64, Shape({lod.sequences()}), outer_levels(lod, lod.depth() - 1)};
}

void run(const Context& context, const SequenceLengthsArgs& args, const Tensor& out) {
  const std::vector<std::int64_t>& offsets = last_level(args.x.lod()).offsets;
  fill_from_host(context, out, [&](std::byte* lengths) {
    std::transform(offsets.begin() + 1, offsets.end(), offsets.begin(),
                   reinterpret_cast<std::int64_t*>(lengths), std::minus());
  });
}

}  // namespace raglan::ops
