#include "runtime/kernels/copy/reshaped.h"

#include <optional>

#include "runtime/kernels/copy/copy.h"

namespace raglan {
namespace {

/// Returns the strides that view `x` as `shape`, if there are any. Each new dimension must come from a run of
/// the dimensions of `x` that can be walked with a single stride.
std::optional<Strides> strides_for(const Tensor& x, const Shape& shape) {
  if (x.is_contiguous()) return row_major_strides(shape);
  Strides strides{};
  int source = x.rank();
  std::int64_t stride = 1;  // The stride of the current run.
  std::int64_t unused = 1;  // The part of the run's length that no new dimension has taken yet.
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    while (unused % shape[axis] != 0) {
      if (x.shape()[--source] == 1) continue;
      if (unused == 1) stride = x.strides()[source];
      if (x.strides()[source] != stride * unused) return std::nullopt;
      unused *= x.shape()[source];
    }
    strides[axis] = stride;
    stride *= shape[axis];
    unused /= shape[axis];
  }
  return strides;
}

}  // namespace

Tensor reshaped(const Context& context, const Tensor& x, const TensorSpec& spec) {
  if (const auto strides = strides_for(x, spec.shape)) return TensorInternals::view(x, spec, *strides);
  return TensorInternals::view(contiguous_copy(context, context.allocator(), x), spec,
                               row_major_strides(spec.shape));
}

}  // namespace raglan
