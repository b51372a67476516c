#include "host/clip_by_norm.h"

#include <cmath>
#include <numeric>

#include "generators/kernels/flat_reduce/constants.h"
#include "kernels/clip_by_norm.h"
#include "kernels/sum_of_squares.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/memory.h"
#include "runtime/kernels/elementwise/elementwise.h"
#include "runtime/kernels/flat_reduce/norm.h"

namespace raglan::ops {
namespace {

double sum_of_squares(const Context& context, const Tensor& x, double scale) {
  const auto kernel = kernels::sum_of_squares(x.dtype());
  const int size = size_of(x.dtype());
  const std::int64_t blocks = ceil_div(x.elements(), flat_block_elements);
  const auto sum_block = [&](std::int64_t block, double& sum) {
    const std::int64_t first = block * flat_block_elements;
    const std::int64_t count = std::min<std::int64_t>(flat_block_elements, x.elements() - first);
    kernel({.x = Buffer(TensorInternals::bytes(x) + first * size, size, count),
            .scale = scale,
            .out = Buffer::scalar(sum)});
  };
  if (double only = 0; blocks == 1) {
    sum_block(0, only);
    return only;
  }
  const Scratch<double> sums(context, blocks);
  Threads(context).split(blocks, grain_of(kernel.task_bytes() / size, flat_block_elements),
                         [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                           for (std::int64_t block = begin; block < end; ++block) {
                             sum_block(block, sums[block]);
                           }
                         });
  return std::accumulate(sums.span().begin(), sums.span().end(), 0.0);
}

long double euclidean_norm(const Context& context, const Tensor& x) {
  const double sum = sum_of_squares(context, x, 1);
  // Squares of float64 values can overflow or underflow. If they may have, the sum is recomputed on scaled
  // values.
  if (x.dtype() == DType::float64 && (std::isinf(sum) || sum < tiny_squares)) {
    const double scale = std::isinf(sum) ? 1 / squares_scale : squares_scale;
    return static_cast<long double>(std::sqrt(sum_of_squares(context, x, scale))) / scale;
  }
  return std::sqrt(sum);
}

}  // namespace

TensorSpec plan(const ClipByNormArgs& args) {
  if (!(args.max_norm > 0)) {
    refuse(StatusCode::invalid_argument, "max_norm is {}, expected a number above 0", args.max_norm);
  }
  return args.x.spec();
}

void run(const Context& context, const ClipByNormArgs& args, const Tensor& out) {
  if (is_gpu(context)) {
    gpu::clip_by_norm(context, args.x, args.max_norm, out);
    return;
  }
  const long double norm = euclidean_norm(context, args.x);
  const long double factor = norm <= args.max_norm ? 1 : args.max_norm / norm;
  const long double first = factor < tiny_factor && factor > 0 ? std::sqrt(factor) : 1;
  const auto bits = [&](long double part) {
    return to_element("", part, compute_dtype(out.dtype()), Overflow::infinite).bits;
  };
  map_elements(context, kernels::clip_by_norm(out.dtype()),
               {.inputs = {args.x}, .outputs = {out}, .constants = {bits(first), bits(factor / first)}});
}

}  // namespace raglan::ops
