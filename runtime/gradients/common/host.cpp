#include "runtime/gradients/common/host.h"

#include <cstring>
#include <numeric>

#include "runtime/dispatch/launch.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/copy/reshaped.h"
#include "runtime/kernels/row_moves/gather_rows.h"

namespace raglan::gradients {

Tensor allocated(const Context& context, const TensorSpec& spec) {
  return TensorInternals::allocate(context, spec);
}

Tensor filled(const Context& context, const TensorSpec& spec, Scalar value) {
  Tensor out = allocated(context, spec);
  fill_elements(context, to_element("", value, spec.dtype, Overflow::infinite).bits, out);
  return out;
}

Tensor on_device(const Context& context, std::span<const std::int32_t> numbers) {
  Tensor out = allocated(context, {DType::int32, Shape({std::ssize(numbers)})});
  if (numbers.empty()) return out;
  fill_from_host(context, out,
                 [&](std::byte* bytes) { std::memcpy(bytes, numbers.data(), numbers.size_bytes()); });
  return out;
}

Tensor with_shape(const Context& context, const Tensor& x, IntList shape, const Lod& lod) {
  return reshaped(context, x, {x.dtype(), Shape(shape), lod});
}

Tensor with_lod(Tensor x, const Lod& lod) {
  TensorInternals::set_lod(x, lod);
  return x;
}

Tensor contiguous(const Context& context, const Tensor& x) {
  return x.is_contiguous() ? x : *x.clone(context);
}

Tensor part(const Tensor& x, int axis, std::int64_t begin, std::int64_t end) {
  Shape shape = x.shape();
  shape[axis] = end - begin;
  return TensorInternals::view(x, {x.dtype(), shape}, TensorInternals::strides(x), begin * x.strides()[axis]);
}

Tensor swap_axes(const Tensor& x, int first_axis, int second_axis) {
  Shape shape = x.shape();
  Strides strides = TensorInternals::strides(x);
  std::swap(shape[first_axis], shape[second_axis]);
  std::swap(strides[first_axis], strides[second_axis]);
  return TensorInternals::view(x, {x.dtype(), shape}, strides);
}

void check_saved(const Tensor& saved, const TensorSpec& expected) {
  if (saved.dtype() == expected.dtype && saved.shape() == expected.shape) return;
  refuse(StatusCode::invalid_shape,
         "saved is {} of shape {}, but the forward pass saves {} of shape {} for these arguments",
         saved.dtype(), saved.shape(), expected.dtype, expected.shape);
}

Lod uniform_lod(std::int64_t count, std::int64_t length) {
  if (count > max_extent / std::max<std::int64_t>(length, 1)) {
    refuse(StatusCode::too_large, "there are {} slices of size {}, but the limit is {} entries in all", count,
           length, max_extent);
  }
  return lod_of(count, [length](std::int64_t) { return length; });
}

Tensor arange(const Context& context, std::int64_t count) {
  Tensor out = allocated(context, {DType::int32, Shape({count})});
  fill_from_host(context, out, [&](std::byte* bytes) {
    auto* const numbers = reinterpret_cast<std::int32_t*>(bytes);
    std::iota(numbers, numbers + count, 0);
  });
  return out;
}

Tensor rows_at(const Context& context, const Tensor& x, const Tensor& indices) {
  Tensor out = allocated(context, {x.dtype(), with_rows(x.shape(), indices.elements())});
  gather_rows(context, Rows::of(contiguous(context, x)), Rows::of(indices), Rows::of(out));
  return out;
}

Tensor mapped(const Context& context, const ElementwiseKernel& kernel, Operands inputs, const Tensor& like,
              const Constants& constants) {
  Tensor out = allocated(context, like.spec());
  map_elements(context, kernel, {.inputs = inputs, .outputs = {out}, .constants = constants});
  return out;
}

Tensor sum_to_shape(const Context& context, Tensor g, const BroadcastOperand& operand) {
  g = with_lod(g);
  for (int axis = 0; axis < g.rank(); ++axis) {
    if (g.shape()[axis] != operand.size(axis)) g = *reduce_sum(g, axis, {.keep_dim = true}, context);
  }
  return g;
}

}  // namespace raglan::gradients
