#include "generators/kernels/elementwise/elementwise.h"
#include "generators/ops/elementwise/clip_by_norm.op.h"

namespace raglan::gen {
namespace {

/// The factor comes in two parts, because their product may be too small for the compute type.
Expr rescale(const Operands& in) { return in.x * in.constant(0) * in.constant(1); }

/// On a GPU the factor stays on the device, and is passed as `y`. A tiny factor is passed as minus its square
/// root.
Expr rescale_by_operand(const Expr& x, const Expr& y) {
  const Expr one = Halide::cast(y.type(), 1);
  return x * select(y < 0, 0 - y, one) * maths::copy_sign(y, one);
}

}  // namespace

std::vector<Kernel> kernels() {
  Kernel on_gpu{"rescale"};
  for (const DType dtype : decl::floats) {
    add_elementwise(on_gpu, {key_of(dtype)}, {{dtype, compute_dtype(dtype)}, {dtype}, Broadcast::last},
                    binary(rescale_by_operand));
  }
  return {elementwise(decl::clip_by_norm, {.result = rescale}), on_gpu};
}

}  // namespace raglan::gen
