#include "runtime/kernels/elementwise/widened.h"

#include "kernels/convert_halves.h"
#include "runtime/core/element.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/elementwise/elementwise.h"

namespace raglan {
namespace {

bool is_half(const Tensor& tensor) { return tensor.dtype() != compute_dtype(tensor.dtype()); }

}  // namespace

void convert_floats(const Context& context, const Tensor& from, const Tensor& to,
                    const ErrorFlag& error_flag) {
  if (from.dtype() == to.dtype()) {
    copy_elements(context, from, to);
  } else {
    map_elements(context, kernels::convert_halves(from.dtype(), to.dtype()),
                 {.inputs = {from}, .outputs = {to}, .error_flag = error_flag});
  }
}

Widened::Widened(const Context& context, const Tensor* given)
    : is_given_(given != nullptr),
      replaced_(given != nullptr && (is_half(*given) || !given->is_contiguous()) ? given : nullptr),
      memory_(context.workspace(),
              replaced_ != nullptr ? given->elements() * size_of(compute_dtype(given->dtype())) : 0),
      tensor_(replaced_ != nullptr
                  ? TensorInternals::borrow(memory_.data(),
                                            {compute_dtype(given->dtype()), given->shape(), given->lod()},
                                            row_major_strides(given->shape()), context.device())
              : given != nullptr ? *given
                                 : Tensor()) {}

WideInput::WideInput(const Context& context, const Tensor* given) : Widened(context, given) {
  if (replaced_ != nullptr) convert_floats(context, *replaced_, tensor_);
}

void WideOutput::write_back(const Context& context, const ErrorFlag& error_flag) const {
  if (replaced_ != nullptr) convert_floats(context, tensor_, *replaced_, error_flag);
}

}  // namespace raglan
