// The host code of `layer_norm` and `rms_norm`.
#pragma once

#include "generators/kernels/norm/constants.h"
#include "runtime/ops/common/norms.h"

namespace raglan::ops {

struct Standardizing {
  const Tensor& x;
  const std::optional<Tensor>&scale, &bias, &residual;
  double epsilon;

  [[nodiscard]] TensorSpec plan() const {
    const Shape& shape = x.shape();
    const auto check_shape = [](const char* name, const std::optional<Tensor>& given, const Shape& expected) {
      if (given && given->shape() != expected) {
        refuse(StatusCode::invalid_shape, "{} has shape {}, expected {}", name, given->shape(), expected);
      }
    };
    check_shape("scale", scale, Shape({shape[shape.rank() - 1]}));
    check_shape("bias", bias, Shape({shape[shape.rank() - 1]}));
    check_shape("residual", residual, shape);
    if (residual) check_same_sequences("residual", residual->lod(), "x", x.lod());
    check_last_axis_is_dense(x, "reshape x to [sequences, length], or take their means with sequence_pool");
    check_epsilon(epsilon);
    return x.spec();
  }

  /// `quick` is the CPU's kernel for `float32`.
  template <class Args>
  void run(const Context& context, DeviceKernel<Args> kernel, const Kernel<Args>& quick,
           const Tensor& out) const {
    if (out.elements() == 0) return;
    const Rows rows = innermost_rows(x);
    if (rows.dtype == DType::float32 && rows.width >= quick_norm_lanes) kernel = {quick, kernel.gpu};
    const Rows added = residual ? innermost_rows(*residual) : rows;
    for_each_task(context, rows, grain_of(kernel.task_bytes(), 2 * rows.row_bytes()),
                  [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                    const auto for_every_row = [&](const std::optional<Tensor>& given) -> Buffer {
                      return {given ? given->data() : rows.row(begin),
                              rows.element_size(),
                              {rows.width, 1},
                              {end - begin, given ? 0 : rows.width}};
                    };
                    run_kernel(context, kernel,
                               {.x = rows.slice(begin, end).buffer(),
                                .epsilon = epsilon,
                                .residual = added.slice(begin, end).buffer(),
                                .scale = for_every_row(scale),
                                .bias = for_every_row(bias),
                                .has_residual = residual.has_value(),
                                .has_scale = scale.has_value(),
                                .has_bias = bias.has_value(),
                                .out = innermost_rows(out).slice(begin, end).buffer()});
                  });
  }
};

}  // namespace raglan::ops
