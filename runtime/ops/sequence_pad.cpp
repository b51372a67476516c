#include "host/sequence_pad.h"

#include <algorithm>

#include "runtime/kernels/row_moves/padding.h"

namespace raglan::ops {

SequencePadPlan plan(const SequencePadArgs& args) {
  const auto& [x, pad_value, maxlen] = args;
  const LodLevel& sequences = last_level(x.lod());
  if (maxlen >= 0 && maxlen < sequences.longest) {
    std::int64_t s = 0;
    while (sequences.length(s) <= maxlen) ++s;
    refuse(StatusCode::invalid_argument, "maxlen is {}, but sequence {} of x has {} row{s}", maxlen, s,
           sequences.length(s));
  }
  const IntList row_shape(x.shape().begin() + 1, x.shape().end());
  if (pad_value && pad_value->elements() != 1 && !std::ranges::equal(pad_value->shape(), row_shape)) {
    refuse(StatusCode::invalid_shape,
           "pad_value has shape {}, expected one element or the shape of a row, {}", pad_value->shape(),
           row_shape);
  }
  Strides sizes{sequences.entries(), maxlen < 0 ? sequences.longest : maxlen};
  std::ranges::copy(row_shape, sizes.begin() + 2);
  return {.out = {x.dtype(),
                  checked_shape("the result's shape", std::span(sizes).first(x.rank() + 1), x.dtype())},
          .length = {DType::int64, Shape({sequences.entries()})}};
}

void run(const Context& context, const SequencePadArgs& args, const Tensor& out, const Tensor& length) {
  const LodLevel& sequences = last_level(args.x.lod());
  const Rows x = Rows::of(args.x);
  pad_rows(context, x, sequences, args.pad_value,
           {TensorInternals::bytes(out), x.dtype, out.shape()[0] * out.shape()[1], x.width});
  auto* const lengths = reinterpret_cast<std::int64_t*>(TensorInternals::bytes(length));
  for (std::int64_t s = 0; s < sequences.entries(); ++s) {
    lengths[s * length.strides()[0]] = sequences.length(s);
  }
}

}  // namespace raglan::ops
