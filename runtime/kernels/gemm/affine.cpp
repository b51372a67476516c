#include "runtime/kernels/gemm/affine.h"

#include "runtime/kernels/elementwise/widened.h"

namespace raglan {

void run_affine(const Context& context, const Tensor& x, std::int64_t x_width, const Matrix& weights,
                const std::byte* bias, Activation activation, const Tensor& out, const Window* window) {
  if (out.elements() == 0) return;
  const WideInput from(context, x);
  const WideOutput to(context, &out);
  const std::int64_t rows = out.elements() / weights.width;
  Gemm{.x = {from.data(), weights.dtype, window != nullptr ? x.shape()[0] : rows, x_width},
       .weights = weights,
       .bias = bias,
       .activation = activation,
       .out = {to.data(), weights.dtype, rows, weights.width},
       .window = window}
      .run(context);
  to.write_back(context);
}

void run_affine(const Context& context, const Tensor& x, std::int64_t x_width,
                const LowPrecisionWeights& weights, const std::byte* bias, Activation activation,
                const Tensor& out, std::int64_t out_width) {
  if (out.elements() == 0) return;
  const WideInput from(context, x);
  const WideOutput to(context, &out);
  const std::int64_t rows = out.elements() / out_width;
  weights.run(context, {from.data(), DType::float32, rows, x_width}, bias, activation,
              {to.data(), DType::float32, rows, out_width});
  to.write_back(context);
}

}  // namespace raglan
