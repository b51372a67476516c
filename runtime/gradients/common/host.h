// The includes and functions that the host code of every gradient uses. The generated
// "host/GROUP_gradients.h" includes this file, and declares for each operator of the group:
//
//   backward(context, args, pass)
//     Reads the outputs' gradients from `pass`, and assigns the inputs' gradients there. `pass.x_grad` is
//     true if that gradient is wanted, and at least one is. `pass.callers_dtype` is the dtype before
//     widening.
//   forward(context, args)
//     Returns the outputs and what `backward` needs, if the operator declares that it saves something.
//
// The operator's own checks have passed, except those of the elements. Every float tensor is `float32` or
// `float64`, and is contiguous if its declaration says so. An output's gradient has that output's LoD. A
// float input that the gradient does not declare as needed has a shape and a LoD, but no memory.
//
// A gradient that is not assigned is zeros. One that is assigned needs only the right elements in row-major
// order: the generated function gives it the input's dtype, shape and LoD, and memory of its own.
//
// The host code calls the public operators freely, and lets their refusals pass as exceptions.
#pragma once

#include <raglan/ops.h>

#include <span>

#include "runtime/gradients/common/wanted.h"
#include "runtime/kernels/elementwise/elementwise.h"
#include "runtime/ops/common/host.h"

namespace raglan::gradients {

/// A new tensor, whose elements are not initialised.
Tensor allocated(const Context& context, const TensorSpec& spec);
/// A new tensor, in which every element is `value`.
Tensor filled(const Context& context, const TensorSpec& spec, Scalar value = 0);
/// A copy of the numbers, on the context's device.
Tensor on_device(const Context& context, std::span<const std::int32_t> numbers);

/// The elements in row-major order, under another shape and LoD. It is a view if that is possible.
Tensor with_shape(const Context& context, const Tensor& x, IntList shape, const Lod& lod = {});
Tensor with_lod(Tensor x, const Lod& lod = {});
Tensor contiguous(const Context& context, const Tensor& x);
/// Views entries `begin..end-1` along `axis`, with no LoD.
Tensor part(const Tensor& x, int axis, std::int64_t begin, std::int64_t end);
/// Views `x` with two dimensions swapped, and no LoD.
Tensor swap_axes(const Tensor& x, int first_axis, int second_axis);

/// Refuses a `saved` that cannot be what the forward pass gave, which has the spec `expected`.
void check_saved(const Tensor& saved, const TensorSpec& expected);

/// A LoD of one level, with `count` sequences of `length` rows. Refuses more rows than kernels can index.
Lod uniform_lod(std::int64_t count, std::int64_t length);
/// The numbers from 0 to `count - 1`, as `int32`.
Tensor arange(const Context& context, std::int64_t count);
/// The rows of `x` that `indices` names. The index -1 gives zeros, and no other may be out of range.
Tensor rows_at(const Context& context, const Tensor& x, const Tensor& indices);

/// Applies an elementwise kernel with one output, which has the spec of `like`.
Tensor mapped(const Context& context, const ElementwiseKernel& kernel, Operands inputs, const Tensor& like,
              const Constants& constants = {});
/// Sums `g` over the dimensions along which `operand` was repeated.
Tensor sum_to_shape(const Context& context, Tensor g, const BroadcastOperand& operand);

}  // namespace raglan::gradients
