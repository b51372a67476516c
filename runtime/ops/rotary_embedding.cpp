#include "host/rotary_embedding.h"

#include "kernels/rotary_embedding.h"
#include "kernels/rotary_embedding_interleaved.h"
#include "runtime/core/checks.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/row_moves/sequence_map.h"
#include "runtime/ops/common/heads.h"

namespace raglan::ops {

TensorSpec plan(const RotaryEmbeddingArgs& args) {
  check_extents("x", args.x.spec());
  const Shape& table = args.cos.shape();
  if (args.sin.shape() != table) {
    refuse(StatusCode::invalid_shape, "sin has shape {}, expected {} like cos", args.sin.shape(), table);
  }
  if (table[1] > args.x.shape()[2] / 2) {
    refuse(StatusCode::invalid_shape,
           "cos has shape {}, expected at most {} column{s}, one for each pair of features", table,
           args.x.shape()[2] / 2);
  }
  if (const std::int64_t longest = last_level(args.x.lod()).longest; table[0] < longest) {
    refuse(StatusCode::invalid_shape, "cos has {} row{s}, but the longest sequence of x has {}", table[0],
           longest);
  }
  return args.x.spec();
}

void run(const Context& context, const RotaryEmbeddingArgs& args, const Tensor& out) {
  if (out.elements() == 0) return;
  const Tensor x = with_contiguous_rows(context, args.x);
  const auto [count, heads, head_size] = std::tuple(x.shape()[0], x.shape()[1], x.shape()[2]);
  const std::int64_t rotated = 2 * args.cos.shape()[1];
  const Tensor numbers = TensorInternals::allocate_scratch(context, {DType::int64, Shape({count, 1})});
  const Rows positions = Rows::of(numbers);
  map_sequences(context, SequenceMap::numbered, positions, last_level(x.lod()), positions);

  if (rotated < head_size) {
    const auto rest_of = [&](const Tensor& all) {
      return TensorInternals::view(all, {all.dtype(), Shape({count, heads, head_size - rotated})},
                                   {all.strides()[0], head_size, 1}, rotated);
    };
    copy_elements(context, rest_of(x), rest_of(out));
  }
  if (rotated == 0) return;
  const auto kernel = args.interleaved ? kernels::rotary_embedding_interleaved(x.dtype())
                                       : kernels::rotary_embedding(x.dtype());
  const Rows rows = Rows::of(out);
  for_each_task(context, rows, grain_of(kernel.task_bytes(), 2 * rows.row_bytes()),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                  const auto features = [&](const Tensor& all) -> Buffer {
                    const std::int64_t stride = count > 1 ? all.strides()[0] : 0;
                    return {TensorInternals::bytes(all) + begin * stride * rows.element_size(),
                            rows.element_size(),
                            {rotated, 1},
                            {heads, head_size},
                            {end - begin, stride}};
                  };
                  run_kernel(context, kernel,
                             {.x = features(x),
                              .cosines = Rows::of(args.cos).buffer(),
                              .sines = Rows::of(args.sin).buffer(),
                              .positions = positions.slice(begin, end).as_int32(),
                              .out = features(out)});
                });
}

}  // namespace raglan::ops
