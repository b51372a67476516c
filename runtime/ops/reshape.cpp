#include "host/reshape.h"

#include <algorithm>

#include "runtime/kernels/copy/reshaped.h"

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

}  // namespace

TensorSpec plan(const ReshapeArgs& args) {
  const Tensor& x = args.x;
  const Shape shape = resolved_shape(x, args.shape);
  const bool same_rows = shape.rank() > 0 && shape[0] == x.lod().rows();
  return {x.dtype(), shape, same_rows ? x.lod() : Lod()};
}

Tensor derive(const Context& context, const ReshapeArgs& args, const TensorSpec& out) {
  return reshaped(context, args.x, out);
}

}  // namespace raglan::ops
