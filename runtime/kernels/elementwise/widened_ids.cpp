#include "runtime/kernels/elementwise/widened_ids.h"

#include "kernels/widen_ids.h"
#include "runtime/kernels/elementwise/elementwise.h"

namespace raglan {

Tensor widened_ids(const Context& context, const Tensor& ids, LargeIds large) {
  if (ids.dtype() == DType::int32 || ids.dtype() == DType::int64) return ids;
  const TensorSpec spec{DType::int64, ids.shape(), ids.lod()};
  if (ids.dtype() == DType::uint64 && large == LargeIds::wrap) {
    return TensorInternals::view(ids, spec, TensorInternals::strides(ids));
  }
  Tensor wide = TensorInternals::allocate_scratch(context, spec);
  widen_ids(context, ids, wide);
  return wide;
}

void widen_ids(const Context& context, const Tensor& ids, const Tensor& out) {
  map_elements(context, kernels::widen_ids(ids.dtype()), {.inputs = {ids}, .outputs = {out}});
}

}  // namespace raglan
