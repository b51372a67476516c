#include "runtime/kernels/gemm/affine.h"

#include "runtime/kernels/elementwise/widened.h"

namespace raglan {

void Affine::run(const Context& context, const Tensor& x, const Matrix& weights, const Tensor& out) const {
  if (out.elements() == 0) return;
  const WideInput from(context, x);
  const WideOutput to(context, &out);
  const std::int64_t rows = out.elements() / out_width;
  Gemm{.x = {from.data(), weights.dtype, window != nullptr ? x.shape()[0] : rows, x_width},
       .weights = weights,
       .bias = bias,
       .activation = activation,
       .out = {to.data(), weights.dtype, rows, out_width},
       .window = window,
       .second_half = second_half}
      .run(context);
  to.write_back(context);
}

void Affine::run(const Context& context, const Tensor& x, const LowPrecisionWeights& weights,
                 const Tensor& out) const {
  if (out.elements() == 0) return;
  const WideInput from(context, x);
  const WideOutput to(context, &out);
  const std::int64_t rows = out.elements() / out_width;
  weights.run(context, {from.data(), DType::float32, rows, x_width}, bias, activation,
              {to.data(), DType::float32, rows, out_width}, second_half);
  to.write_back(context);
}

std::int64_t checked_output_width(const char* name, std::int64_t columns, bool is_gated) {
  if (is_gated && columns % 2 != 0) {
    refuse(StatusCode::invalid_shape,
           "{} has {} output{s}, expected two equal halves, because the layer is gated", name, columns);
  }
  return is_gated ? columns / 2 : columns;
}

}  // namespace raglan
