#pragma once

#include "host/sequence_conv.h"
#include "runtime/kernels/gemm/gemm.h"

namespace raglan::ops {

inline Window window_of(const SequenceConvArgs& args, const Lod& out_lod) {
  // Clamping the start and the stride prevents overflow, and does not change the result.
  return {
      .from = last_level(args.x.lod()),
      .to = last_level(out_lod),
      .taps = args.x.shape()[1] > 0 ? args.filter_size : 1,
      .start = std::clamp(args.padding_start.value_or(-(args.filter_size / 2)), -2 * max_extent, max_extent),
      .stride = std::min(args.stride, max_extent)};
}

}  // namespace raglan::ops
