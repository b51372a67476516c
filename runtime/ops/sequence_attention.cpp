#include "host/sequence_attention.h"

#include "runtime/core/checks.h"
#include "runtime/ops/common/attention.h"
#include "runtime/ops/common/heads.h"

namespace raglan::ops {

TensorSpec plan(const SequenceAttentionArgs& args) {
  check_extents("q", args.q.spec());
  check_extents("k", args.k.spec());
  check_extents("v", args.v.spec());
  const Shape& q = args.q.shape();
  const Shape& k = args.k.shape();
  const Shape& v = args.v.shape();
  if (k[2] != q[2]) {
    refuse(StatusCode::invalid_shape, "k has shape {}, expected the head size {} of q", k, q[2]);
  }
  if (v[0] != k[0] || v[1] != k[1]) {
    refuse(StatusCode::invalid_shape, "v has shape {}, expected the {} row{s} and {} head{s} of k", v, k[0],
           k[1]);
  }
  if (k[1] == 0 ? q[1] != 0 : q[1] % k[1] != 0) {
    refuse(StatusCode::invalid_shape, "q has {} head{s}, expected a multiple of the {} of k", q[1], k[1]);
  }
  if (args.k.lod().sequences() != args.q.lod().sequences()) {
    refuse(StatusCode::invalid_lod, "k has {} sequence{s}, but q has {}", args.k.lod().sequences(),
           args.q.lod().sequences());
  }
  if (args.position_bias) {
    const Shape& bias = args.position_bias->shape();
    if (bias[0] != q[1] || bias[1] % 2 == 0 || bias[1] > Attention::max_bias_columns) {
      refuse(StatusCode::invalid_shape,
             "position_bias has shape {}, expected {} row{s}, one for each head of q, and an odd number of "
             "columns below 2^30",
             bias, q[1]);
    }
  }
  if (args.scale) to_element("scale", *args.scale, DType::float32, Overflow::refused);
  const std::vector<std::int64_t>& keys = last_level(args.k.lod()).offsets;
  const std::vector<std::int64_t>& values = last_level(args.v.lod()).offsets;
  if (keys != values) {
    refuse(StatusCode::invalid_lod, "the offsets of v differ from those of k at position {}",
           std::ranges::mismatch(keys, values).in1 - keys.begin());
  }
  return {DType::float32, checked_shape("the result's shape", Shape({q[0], q[1], v[2]}), DType::float32),
          args.q.lod()};
}

void run(const Context& context, const SequenceAttentionArgs& args, const Tensor& out) {
  const Tensor q = with_contiguous_rows(context, args.q);
  const Tensor k = with_contiguous_rows(context, args.k);
  const Tensor v = with_contiguous_rows(context, args.v);
  attention_of(args, q, k, v, out).run(context);
}

}  // namespace raglan::ops
