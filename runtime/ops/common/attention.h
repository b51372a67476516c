#pragma once

#include <cmath>

#include "host/sequence_attention.h"
#include "runtime/kernels/attention/attention.h"

namespace raglan::ops {

/// The job for `args`, on tensors whose rows are contiguous.
inline Attention attention_of(const SequenceAttentionArgs& args, const Tensor& q, const Tensor& k,
                              const Tensor& v, const Tensor& out) {
  const auto head_size = static_cast<double>(std::max<std::int64_t>(args.q.shape()[2], 1));
  return {.q = Attention::Heads::of(q),
          .k = Attention::Heads::of(k),
          .v = Attention::Heads::of(v),
          .out = Attention::Heads::of(out),
          .query_sequences = last_level(args.q.lod()),
          .key_sequences = last_level(args.k.lod()),
          .scale = static_cast<float>(args.scale.value_or(1 / std::sqrt(head_size))),
          .causal = args.causal,
          .window = std::min(args.window.value_or(max_extent), max_extent),
          .position_bias = args.position_bias ? Rows::of(*args.position_bias) : Rows{}};
}

}  // namespace raglan::ops
