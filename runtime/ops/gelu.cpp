#include "host/gelu.h"

#include "kernels/gelu.h"
#include "kernels/gelu_by_tanh.h"
#include "runtime/kernels/elementwise/elementwise.h"

namespace raglan::ops {

TensorSpec plan(const GeluArgs& args) { return args.x.spec(); }

void run(const Context& context, const GeluArgs& args, const Tensor& out) {
  const auto kernel = args.approximate == GeluApproximation::tanh ? kernels::gelu_by_tanh : kernels::gelu;
  map_elements(context, kernel(out.dtype()), {.inputs = {args.x}, .outputs = {out}});
}

}  // namespace raglan::ops
