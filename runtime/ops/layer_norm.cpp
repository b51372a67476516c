#include "host/layer_norm.h"

#include "generators/kernels/norm/constants.h"
#include "kernels/layer_norm.h"
#include "kernels/layer_norm_quick.h"
#include "runtime/ops/common/norms.h"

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
  const Rows x = innermost_rows(args.x);
  auto kernel = kernels::layer_norm(x.dtype);
  if (x.dtype == DType::float32 && x.width >= quick_norm_lanes) {
    kernel = {kernels::layer_norm_quick(x.dtype), kernel.gpu};
  }
  const Rows residual = args.residual ? innermost_rows(*args.residual) : x;
  for_each_task(context, x, grain_of(kernel.task_bytes(), 2 * x.row_bytes()),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                  const auto one_row = [&](const std::optional<Tensor>& given) -> Buffer {
                    return {given ? given->data() : x.row(begin), x.element_size(), x.width};
                  };
                  run_kernel(context, kernel,
                             {.x = x.slice(begin, end).buffer(),
                              .epsilon = args.epsilon,
                              .residual = residual.slice(begin, end).buffer(),
                              .scale = one_row(args.scale),
                              .bias = one_row(args.bias),
                              .has_residual = args.residual.has_value(),
                              .has_scale = args.scale.has_value(),
                              .has_bias = args.bias.has_value(),
                              .out = innermost_rows(out).slice(begin, end).buffer()});
                });
}

}  // namespace raglan::ops
