#include "generators/elementwise/clip_by_norm.op.h"
#include "generators/kernel/elementwise.h"

namespace raglan::gen {
namespace {

/// The factor comes in two parts, because their product may be too small for the compute type.
Expr rescale(const Operands& in) { return in.x * in.constant(0) * in.constant(1); }

/// On a GPU the factor stays on the device, as `y`. A tiny one comes as minus its square root.
Formula rescale_by_operand(DType dtype) {
  Formula formula = binary([](const Expr& x, const Expr& y) {
    return x * select(y < 0, 0 - y, Halide::cast(y.type(), 1)) *
           maths::copy_sign(y, Halide::cast(y.type(), 1));
  });
  formula.y_dtype = computed_in(dtype);
  return formula;
}

}  // namespace

std::vector<Kernel> kernels() {
  Kernel on_gpu = elementwise(decl::clip_by_norm, rescale_by_operand);
  on_gpu.name = "rescale";
  return {elementwise(decl::clip_by_norm, {.result = rescale}), on_gpu};
}

}  // namespace raglan::gen
