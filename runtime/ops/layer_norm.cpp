#include "host/layer_norm.h"

#include "kernels/layer_norm.h"
#include "runtime/ops/norms.h"

namespace raglan::ops {

TensorSpec plan(const LayerNormArgs& args) {
  const Shape& shape = args.x.shape();
  const auto check_shape = [](const char* name, const std::optional<Tensor>& given, const Shape& expected) {
    if (given && given->shape() != expected) {
      refuse(StatusCode::invalid_shape, "{} has shape {}, expected {}", name, given->shape(), expected);
    }
  };
  check_shape("scale", args.scale, Shape({shape[shape.rank() - 1]}));
  check_shape("bias", args.bias, Shape({shape[shape.rank() - 1]}));
  check_shape("residual", args.residual, shape);
  if (args.residual) check_same_sequences("residual", args.residual->lod(), "x", args.x.lod());
  check_last_axis_is_dense(args.x,
                           "reshape x to [sequences, length], or take their means with sequence_pool");
  check_epsilon(args.epsilon);
  return args.x.spec();
}

void run(const Context& context, const LayerNormArgs& args, const Tensor& out) {
  if (out.elements() == 0) return;
  const auto kernel = kernels::layer_norm(out.dtype());
  const Rows x = innermost_rows(args.x);
  const Rows residual = args.residual ? innermost_rows(*args.residual) : x;
  for_each_share(context, x, grain_of(kernel.task_bytes(), 2 * x.row_bytes()),
                 [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                   const auto one_row = [&](const std::optional<Tensor>& given) -> Buffer {
                     return {given ? given->data() : x.row(begin), x.element_size(), x.width};
                   };
                   run_kernel(context, {}, kernel, x.slice(begin, end).buffer(), args.epsilon,
                              residual.slice(begin, end).buffer(), one_row(args.scale), one_row(args.bias),
                              args.residual.has_value(), args.scale.has_value(), args.bias.has_value(),
                              innermost_rows(out).slice(begin, end).buffer());
                 });
}

}  // namespace raglan::ops
