#include <cmath>
#include <limits>

#include "host/elementwise_gradients.h"
#include "kernels/clip_backward.h"
#include "kernels/elementwise_div_backward.h"
#include "kernels/elementwise_max_backward.h"
#include "kernels/elementwise_pow_backward.h"
#include "kernels/gelu_backward.h"
#include "kernels/gelu_by_tanh_backward.h"
#include "kernels/where.h"
#include "runtime/gradients/common/norms.h"
#include "runtime/ops/common/broadcast.h"
#include "runtime/ops/common/where.h"

namespace raglan::gradients {
namespace {

/// The backward pass of an operator whose two operands broadcast.
template <class Args, class Pass>
class Binary {
 public:
  Binary(const Context& context, const Args& args, Pass& pass)
      : context_(context), operands_(args), pass_(pass) {}

  [[nodiscard]] const BroadcastOperand& x() const { return operands_.x; }
  [[nodiscard]] const BroadcastOperand& y() const { return operands_.y; }

  // These take the gradient in the shape of the output.
  void set_x(const Tensor& gradient) const {
    if (pass_.x_grad) pass_.x_grad = sum_to_shape(context_, gradient, x());
  }
  void set_y(const Tensor& gradient) const {
    if (pass_.y_grad) pass_.y_grad = sum_to_shape(context_, gradient, y());
  }

  /// Sets both with a kernel that takes the two operands, perhaps `swapped`, and the output's gradient.
  void set_both(const ElementwiseKernel& kernel, bool swapped = false) const {
    const Tensor& g = pass_.out_grad;
    const Tensor for_x = allocated(context_, g.spec());
    const Tensor for_y = allocated(context_, g.spec());
    map_elements(context_, kernel,
                 {.inputs = {swapped ? y() : x(), swapped ? x() : y(), g}, .outputs = {for_x, for_y}});
    set_x(for_x);
    set_y(for_y);
  }

 private:
  const Context& context_;
  ops::Broadcast operands_;
  Pass& pass_;
};

Tensor negated(const Context& context, const Tensor& x) { return *scale(x, {.scale = -1}, context); }

}  // namespace

void backward(const Context& context, const ops::ArithmeticArgs& args, ElementwiseAddPass& pass) {
  const Binary binary(context, args, pass);
  binary.set_x(pass.out_grad);
  binary.set_y(pass.out_grad);
}

void backward(const Context& context, const ops::ArithmeticArgs& args, ElementwiseSubPass& pass) {
  const Binary binary(context, args, pass);
  binary.set_x(pass.out_grad);
  if (pass.y_grad) pass.y_grad = negated(context, sum_to_shape(context, pass.out_grad, binary.y()));
}

void backward(const Context& context, const ops::ArithmeticArgs& args, ElementwiseMulPass& pass) {
  const Binary binary(context, args, pass);
  const Tensor& g = pass.out_grad;
  if (pass.x_grad) binary.set_x(mapped(context, args.kernel(g.dtype()), {g, binary.y()}, g));
  if (pass.y_grad) binary.set_y(mapped(context, args.kernel(g.dtype()), {g, binary.x()}, g));
}

void backward(const Context& context, const ops::ArithmeticArgs& args, ElementwiseMaxPass& pass) {
  Binary(context, args, pass).set_both(kernels::elementwise_max_backward(pass.out_grad.dtype()));
}

// This uses the maximum's kernel with the operands swapped, so `x` gets g where `y` is the larger.
void backward(const Context& context, const ops::ArithmeticArgs& args, ElementwiseMinPass& pass) {
  Binary(context, args, pass).set_both(kernels::elementwise_max_backward(pass.out_grad.dtype()), true);
}

void backward(const Context& context, const ops::DivisionArgs& args, ElementwiseDivPass& pass) {
  Binary(context, args, pass).set_both(kernels::elementwise_div_backward(pass.out_grad.dtype()));
}

void backward(const Context& /*context*/, const ops::DivisionArgs& /*args*/,
              ElementwiseFloordivPass& /*pass*/) {}

void backward(const Context& context, const ops::DivisionArgs& args, ElementwiseModPass& pass) {
  const Binary binary(context, args, pass);
  binary.set_x(pass.out_grad);
  if (!pass.y_grad) return;
  const Tensor quotient = *elementwise_floordiv(args.x, args.y, {.axis = args.axis}, context);
  binary.set_y(negated(context, *elementwise_mul(pass.out_grad, quotient, {}, context)));
}

void backward(const Context& context, const ops::ElementwisePowArgs& args, ElementwisePowPass& pass) {
  Binary(context, args, pass).set_both(kernels::elementwise_pow_backward(pass.out_grad.dtype()));
}

void backward(const Context& context, const ops::WhereArgs& args, WherePass& pass) {
  const Tensor& g = pass.out_grad;
  const auto [x, y, condition] = ops::Aligned(args).operands;
  const Tensor zero = filled(context, {g.dtype()});
  const auto kernel = kernels::where(size_of(g.dtype()));
  if (pass.x_grad) pass.x_grad = sum_to_shape(context, mapped(context, kernel, {condition, g, zero}, g), x);
  if (pass.y_grad) pass.y_grad = sum_to_shape(context, mapped(context, kernel, {condition, zero, g}, g), y);
}

void backward(const Context& /*context*/, const ops::CastArgs& /*args*/, CastPass& pass) {
  pass.x_grad = pass.out_grad;
}

void backward(const Context& context, const ops::ClipArgs& args, ClipPass& pass) {
  const Tensor& g = pass.out_grad;
  // The bounds were rounded to the caller's dtype, and the comparisons must see those same numbers.
  const auto widened = [&](const Element& bound) {
    return to_element("", read_element(&bound.bits, pass.callers_dtype), g.dtype(), Overflow::infinite).bits;
  };
  pass.x_grad = mapped(context, kernels::clip_backward(g.dtype()), {args.x, g}, g,
                       {widened(args.min), widened(args.max)});
}

// This is `l2_normalize` of the whole tensor, times `max_norm`. A tensor whose norm equals `max_norm` is not
// scaled, so `epsilon` is the next double above `max_norm`.
void backward(const Context& context, const ops::ClipByNormArgs& args, ClipByNormPass& pass) {
  if (std::isinf(args.max_norm)) {
    pass.x_grad = pass.out_grad;
    return;
  }
  const auto flat = [&](const Tensor& tensor) { return with_shape(context, tensor, {1, tensor.elements()}); };
  const double bound = std::nextafter(args.max_norm, std::numeric_limits<double>::max());
  pass.x_grad = l2_gradient_of_rows(context, flat(args.x), flat(pass.out_grad), bound, args.max_norm);
}

void backward(const Context& context, const ops::GeluArgs& args, GeluPass& pass) {
  const Tensor& g = pass.out_grad;
  const ElementwiseKernel kernel = args.approximate == GeluApproximation::tanh
                                       ? ElementwiseKernel(kernels::gelu_by_tanh_backward(g.dtype()))
                                       : kernels::gelu_backward(g.dtype());
  pass.x_grad = mapped(context, kernel, {args.x, g}, g);
}

void backward(const Context& context, const ops::ScaleArgs& args, ScalePass& pass) {
  pass.x_grad = *scale(pass.out_grad, {.scale = args.scale.given}, context);
}

}  // namespace raglan::gradients
