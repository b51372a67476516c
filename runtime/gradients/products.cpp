#include "host/layers_gradients.h"
#include "kernels/gelu_backward.h"
#include "kernels/relu_backward.h"
#include "kernels/sigmoid_backward.h"
#include "kernels/silu_backward.h"
#include "kernels/tanh_backward.h"
#include "runtime/gradients/common/moves.h"
#include "runtime/ops/common/window.h"

namespace raglan::gradients {
namespace {

/// Whether the derivative needs the activation's input. The other activations need only their output.
bool needs_preactivation(Activation activation) {
  return activation == Activation::gelu || activation == Activation::silu;
}

/// `value` is the activation's input if it `needs_preactivation`, and otherwise its output.
Tensor back_through(const Context& context, Activation activation, const Tensor& value, const Tensor& g) {
  const auto with = [&](const ElementwiseKernel& kernel) { return mapped(context, kernel, {value, g}, g); };
  switch (activation) {
    case Activation::relu: return with(kernels::relu_backward(g.dtype()));
    case Activation::sigmoid: return with(kernels::sigmoid_backward(g.dtype()));
    case Activation::tanh: return with(kernels::tanh_backward(g.dtype()));
    case Activation::gelu: return with(kernels::gelu_backward(g.dtype()));
    case Activation::silu: return with(kernels::silu_backward(g.dtype()));
    case Activation::identity: break;
  }
  return g;
}

Tensor activated(const Context& context, Activation activation, const Tensor& x) {
  switch (activation) {
    case Activation::relu: return *relu(x, context);
    case Activation::sigmoid: return *sigmoid(x, context);
    case Activation::tanh: return *tanh(x, context);
    case Activation::gelu: return *gelu(x, {}, context);
    case Activation::silu: return *silu(x, context);
    case Activation::identity: break;
  }
  return x;
}

/// Returns the gradient of a gated layer's `sums`, whose first half is activated and multiplies the second.
Tensor back_through_gate(const Context& context, Activation activation, const Tensor& sums, const Tensor& g) {
  const std::int64_t half = g.shape()[1];
  const Tensor first = part(sums, 1, 0, half);
  const Tensor gate = activated(context, activation, first);
  const Tensor gate_grad = *elementwise_mul(g, part(sums, 1, half, 2 * half), {}, context);
  return *concat(
      {back_through(context, activation, needs_preactivation(activation) ? first : gate, gate_grad),
       *elementwise_mul(g, gate, {}, context)},
      {.axis = 1}, context);
}

/// For each tap of each output row, the input row that it reads, or `outside`.
Tensor rows_read(const Context& context, const Window& window, std::int32_t outside) {
  const std::int64_t rows = window.to.offsets.back();
  if (rows > max_extent / window.taps) {
    refuse(StatusCode::too_large, "{} rows have {} taps each, but the limit is {} taps in all", rows,
           window.taps, max_extent);
  }
  std::vector<std::int32_t> table;
  table.reserve(rows * window.taps);
  window.for_each(0, rows,
                  [&](std::int64_t /*row*/, std::int64_t first, std::int64_t begin, std::int64_t end) {
                    for (std::int64_t row = first; row < first + window.taps; ++row) {
                      table.push_back(row >= begin && row < end ? static_cast<std::int32_t>(row) : outside);
                    }
                  });
  return on_device(context, table);
}

}  // namespace

void backward(const Context& context, const ops::MatmulArgs& args, MatmulPass& pass) {
  const Tensor g = with_lod(pass.out_grad);
  // Returns the gradient of `stored`: a product, summed over the dimensions along which `stored` was
  // broadcast.
  const auto product = [&](const Tensor& stored, const Tensor& left, bool transpose_left, const Tensor& right,
                           bool transpose_right) {
    const Tensor all = *matmul(with_lod(left), with_lod(right),
                               {.transpose_x = transpose_left, .transpose_y = transpose_right}, context);
    return sum_to_shape(context, all, BroadcastOperand::at_end(stored, all.rank()));
  };
  const auto& [x, y, transpose_x, transpose_y] = args;
  if (pass.x_grad) {
    pass.x_grad = transpose_x ? product(x, y, transpose_y, g, true) : product(x, g, false, y, !transpose_y);
  }
  if (!pass.y_grad) return;
  // One matrix against a batch is the common case, and a product for each entry would need far more memory.
  const bool folds = y.rank() == 2 && !transpose_x;
  const auto folded = [&](const Tensor& batch) {
    const std::int64_t rows = Shape(IntList(batch.shape().begin(), batch.shape().end() - 1)).elements();
    return folds ? with_shape(context, batch, {rows, batch.shape()[batch.rank() - 1]}) : batch;
  };
  pass.y_grad = transpose_y ? product(y, folded(g), true, folded(x), transpose_x)
                            : product(y, folded(x), !transpose_x, folded(g), false);
}

void backward(const Context& context, const ops::FcArgs& args, FcPass& pass) {
  const Shape& out = pass.out_grad.shape();
  const std::int64_t rows = Shape(IntList(out.begin(), out.end() - 1)).elements();
  const auto as_matrix = [&](const Tensor& tensor) {
    return with_shape(context, tensor, {rows, out[out.rank() - 1]});
  };
  const Tensor x = with_shape(context, args.x, {rows, args.w.shape()[0]});
  const auto sums = [&] { return *fc(x, args.w, {.bias = args.bias}, context); };

  Tensor g = as_matrix(pass.out_grad);
  if (args.gated) {
    g = back_through_gate(context, args.act, sums(), g);
  } else if (args.act != Activation::identity) {
    g = back_through(context, args.act, needs_preactivation(args.act) ? sums() : as_matrix(pass.out), g);
  }
  if (pass.x_grad) pass.x_grad = *matmul(g, with_lod(args.w), {.transpose_y = true}, context);
  if (pass.w_grad) pass.w_grad = *matmul(x, g, {.transpose_x = true}, context);
  if (pass.bias_grad) pass.bias_grad = *reduce_sum(g, 0, {}, context);
}

void backward(const Context& context, const ops::SequenceConvArgs& args, SequenceConvPass& pass) {
  const Window window = ops::window_of(args, pass.out_grad.lod());
  const std::int64_t rows = pass.out_grad.shape()[0];
  const auto windows = [&] {
    return with_shape(context, rows_at(context, args.x, rows_read(context, window, -1)),
                      {rows, args.filter.shape()[0]});
  };
  const Tensor value =
      needs_preactivation(args.act) ? *fc(windows(), args.filter, {.bias = args.bias}, context) : pass.out;
  const Tensor g = with_lod(back_through(context, args.act, value, pass.out_grad));
  if (pass.filter_grad) pass.filter_grad = *matmul(windows(), g, {.transpose_x = true}, context);
  if (pass.bias_grad) pass.bias_grad = *reduce_sum(g, 0, {}, context);
  if (!pass.x_grad) return;
  // The taps that fall outside their sequences go to one more row, which is dropped.
  const auto [count, channels] = std::pair(args.x.shape()[0], args.x.shape()[1]);
  const Tensor taps = with_shape(context, *matmul(g, with_lod(args.filter), {.transpose_y = true}, context),
                                 {rows * window.taps, channels});
  const Tensor sources = rows_read(context, window, static_cast<std::int32_t>(count));
  pass.x_grad = part(scatter_add_to_sources(context, taps, sources, count + 1), 0, 0, count);
}

void backward(const Context& context, const ops::RowConvArgs& args, RowConvPass& pass) {
  const Tensor& g = pass.out_grad;
  if (pass.x_grad) {
    pass.x_grad = *sequence_reverse(*row_conv(*sequence_reverse(g, context), args.filter, context), context);
  }
  if (!pass.filter_grad) return;
  const LodLevel& sequences = last_level(args.x.lod());
  Tensor sums = filled(context, args.filter.spec());
  for (std::int64_t tap = 0; tap < std::min(sums.shape()[0], sequences.longest); ++tap) {
    const Window ahead{.from = sequences, .to = sequences, .taps = 1, .start = tap, .stride = 1};
    const Tensor products =
        *elementwise_mul(with_lod(g), rows_at(context, args.x, rows_read(context, ahead, -1)), {}, context);
    Tensor row = part(sums, 0, tap, tap + 1);
    reduce_sum_into(row, products, 0, {.keep_dim = true}, context).throw_if_error();
  }
  pass.filter_grad = std::move(sums);
}

}  // namespace raglan::gradients
