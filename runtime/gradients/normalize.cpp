#include "host/normalize_gradients.h"
#include "kernels/layer_norm_backward.h"
#include "kernels/log_softmax_backward.h"
#include "kernels/rms_norm_backward.h"
#include "runtime/gradients/common/norms.h"
#include "runtime/gradients/common/sequences.h"

namespace raglan::gradients {
namespace {

/// Returns the slices along `axis` as sequences, or nothing if they are the rows of the last dimension. As in
/// the forward pass, slices along dimension 0 stay within the sequences of a LoD.
std::optional<Sequences> slices_of(const Context& context, const Tensor& x, std::int64_t given_axis) {
  const int axis = ops::checked_axis("axis", given_axis, x.rank());
  if (axis == 0 && !x.lod().empty()) return Sequences(context, x);
  return axis + 1 == x.rank() ? std::nullopt : std::optional(Sequences::along(context, x, axis));
}

Tensor softmax_gradient(const Context& context, Spread formula, const Tensor& given_out,
                        const Tensor& given_g, std::int64_t axis) {
  const auto with_axis = [&](const Tensor& x) { return x.rank() > 0 ? x : with_shape(context, x, {1}); };
  const Tensor out = with_axis(given_out);
  Tensor g = with_axis(given_g);
  if (g.elements() == 0) return g;
  const bool is_log = formula == Spread::log_softmax;
  if (const auto slices = slices_of(context, out, axis)) {
    return slices->spread(
        formula, {.x = out, .g = g, .a = is_log ? slices->pooled(g, PoolType::sum) : slices->dot(g, out)});
  }
  Tensor result = allocated(context, g.spec());
  const auto kernel = (is_log ? kernels::log_softmax_backward : kernels::softmax_backward)(g.dtype());
  along_rows(context, kernel, g, [&](const auto& rows_of) {
    run_kernel(context, kernel, {.x = rows_of(out), .g = rows_of(g), .out = rows_of(result)});
  });
  return result;
}

Tensor sum_of_rows(const Context& context, const Tensor& x) {
  const std::int64_t width = x.shape()[x.rank() - 1];
  return *reduce_sum(with_shape(context, x, {x.elements() / width, width}), 0, {}, context);
}

void standardize_backward(const Context& context, const DeviceKernel<kernels::LayerNormBackwardArgs>& kernel,
                          const auto& args, auto& pass) {
  const Tensor& g = pass.out_grad;
  const Tensor z =
      args.residual ? *elementwise_add(with_lod(args.x), with_lod(*args.residual), {}, context) : args.x;
  const Tensor scale =
      args.scale ? *args.scale : filled(context, {g.dtype(), Shape({g.shape()[g.rank() - 1]})}, 1);
  const Tensor z_grad = allocated(context, g.spec());
  const Tensor scale_terms = allocated(context, g.spec());
  along_rows(context, kernel, g, [&](const auto& rows_of) {
    run_kernel(context, kernel,
               {.x = rows_of(z),
                .g = rows_of(g),
                .epsilon = args.epsilon,
                .scale = Rows::of(scale).column(),
                .x_grad = rows_of(z_grad),
                .scale_terms = rows_of(scale_terms)});
  });
  pass.x_grad = z_grad;
  pass.residual_grad = z_grad;
  if (pass.scale_grad) pass.scale_grad = sum_of_rows(context, scale_terms);
}

}  // namespace

void backward(const Context& context, const ops::SoftmaxArgs& args, SoftmaxPass& pass) {
  pass.x_grad = softmax_gradient(context, Spread::softmax, pass.out, pass.out_grad, args.axis);
}

void backward(const Context& context, const ops::LogSoftmaxArgs& args, LogSoftmaxPass& pass) {
  pass.x_grad = softmax_gradient(context, Spread::log_softmax, pass.out, pass.out_grad, args.axis);
}

void backward(const Context& context, const ops::LayerNormArgs& args, LayerNormPass& pass) {
  if (args.x.elements() == 0) return;
  standardize_backward(context, kernels::layer_norm_backward(args.x.dtype()), args, pass);
  if (pass.bias_grad) pass.bias_grad = sum_of_rows(context, pass.out_grad);
}

void backward(const Context& context, const ops::RmsNormArgs& args, RmsNormPass& pass) {
  if (args.x.elements() == 0) return;
  standardize_backward(context, kernels::rms_norm_backward(args.x.dtype()), args, pass);
}

void backward(const Context& context, const ops::L2NormalizeArgs& args, L2NormalizePass& pass) {
  const Tensor& g = pass.out_grad;
  if (g.elements() == 0) return;
  const auto slices = slices_of(context, args.x, args.axis);
  if (!slices) {
    pass.x_grad = l2_gradient_of_rows(context, args.x, g, args.epsilon);
    return;
  }
  // The product of `x` and the result is the norm, with no square that could overflow. If the norm is below
  // `epsilon`, so is that product.
  const Tensor out = *l2_normalize(args.x, {.axis = args.axis, .epsilon = args.epsilon}, context);
  const Tensor norm = slices->dot(args.x, out);
  const Tensor epsilon = filled(context, {g.dtype()}, args.epsilon);
  const Tensor is_short = *less_than(norm, epsilon, {}, context);
  pass.x_grad = slices->spread(
      Spread::projected, {.x = out,
                          .g = g,
                          .a = *where(is_short, filled(context, {g.dtype()}), slices->dot(g, out), context),
                          .b = *where(is_short, epsilon, norm, context)});
}

}  // namespace raglan::gradients
