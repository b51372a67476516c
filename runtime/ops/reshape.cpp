#include "host/reshape.h"

#include <algorithm>

#include "runtime/launch/copy.h"

namespace raglan::ops {
namespace {

Shape resolved_shape(const Tensor& x, IntList sizes) {
  if (std::ranges::count(sizes, -1) > 1) {
    refuse(StatusCode::invalid_shape, "shape {} has more than one -1", sizes);
  }
  Shape shape(sizes);
  const auto unknown = static_cast<int>(std::ranges::find(sizes, -1) - sizes.begin());
  if (unknown < shape.rank()) shape[unknown] = 1;
  const std::int64_t known = checked_shape("shape", shape, x.dtype()).elements();
  if (unknown < shape.rank()) {
    if (known == 0) refuse(StatusCode::invalid_shape, "shape {} has a 0, so its -1 could be any size", sizes);
    shape[unknown] = x.elements() / known;
  }
  if (shape.elements() != x.elements()) {
    refuse(StatusCode::invalid_shape, "shape {} does not hold the {} element{s} of x, of shape {}", sizes,
           x.elements(), x.shape());
  }
  return shape;
}

/// Each new dimension must come from a stretch of `x` that has one even stride.
std::optional<Strides> strides_for(const Tensor& x, const Shape& shape) {
  if (x.is_contiguous()) return row_major_strides(shape);
  Strides strides{};
  int source = x.rank();
  std::int64_t stride = 1;  // Of the stretch,
  std::int64_t unused = 1;  // and its length.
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

TensorSpec plan(const ReshapeArgs& args) {
  const Tensor& x = args.x;
  const Shape shape = resolved_shape(x, args.shape);
  const bool same_rows = shape.rank() > 0 && shape[0] == x.lod().rows();
  return {x.dtype(), shape, same_rows ? x.lod() : Lod()};
}

Tensor derive(const Context& context, const ReshapeArgs& args, const TensorSpec& out) {
  if (const auto strides = strides_for(args.x, out.shape)) {
    return TensorInternals::view(args.x, out, *strides);
  }
  return TensorInternals::view(contiguous_copy(context, context.allocator(), args.x), out,
                               row_major_strides(out.shape));
}

}  // namespace raglan::ops
