#include "host/matmul.h"

#include "runtime/kernels/elementwise/widened.h"
#include "runtime/kernels/gemm/gemm.h"

namespace raglan::ops {
namespace {

/// Returns a view of an operand, with its last two dimensions swapped if it is transposed.
Tensor oriented(const Tensor& stored, bool is_transposed) {
  if (!is_transposed) return stored;
  const int last = stored.rank() - 1;
  Shape shape = stored.shape();
  Strides strides = TensorInternals::strides(stored);
  std::swap(shape[last - 1], shape[last]);
  std::swap(strides[last - 1], strides[last]);
  return TensorInternals::view(stored, {stored.dtype(), shape}, strides);
}

/// The rows of `x` pair with those of `y` if dimension 0 is a batch dimension of both, or the contracted
/// dimension of both.
void check_paired_rows(const MatmulArgs& args) {
  const auto& [x, y, transpose_x, transpose_y] = args;
  if (x.lod().empty() || y.lod().empty()) return;
  const bool are_batches = x.rank() > 2 && y.rank() > 2;
  const bool are_summed = x.rank() == 2 && y.rank() == 2 && transpose_x && !transpose_y;
  if (are_batches || are_summed) check_same_sequences("y", y.lod(), "x", x.lod());
  if (are_batches && x.rank() != y.rank()) {
    refuse(StatusCode::invalid_lod,
           "x and y both have a LoD, but with ranks {} and {} their rows do not line up", x.rank(), y.rank());
  }
}

/// Merges adjacent batch dimensions that a single stride can walk. The innermost batch dimensions along which
/// `y` is broadcast are folded into the GEMM's rows instead.
std::span<const Gemm::Batch> merge_batches(BroadcastOperand x, BroadcastOperand y, const Shape& out,
                                           Gemm& gemm, std::array<Gemm::Batch, max_rank>& batches) {
  std::size_t count = 0;
  for (int axis = out.rank() - 3; axis >= 0; --axis) {
    if (out[axis] == 1) continue;
    const Gemm::Batch next{out[axis], x.stride(axis), y.stride(axis)};
    Gemm::Batch* last = count > 0 ? &batches.at(count - 1) : nullptr;
    if (last == nullptr && next.weights_stride == 0) {
      gemm.out.count = gemm.x.count *= next.extent;
    } else if (last != nullptr && next.x_stride == last->x_stride * last->extent &&
               next.weights_stride == last->weights_stride * last->extent) {
      last->extent *= next.extent;
    } else {
      batches.at(count++) = next;
    }
  }
  return {batches.data(), count};
}

}  // namespace

TensorSpec plan(const MatmulArgs& args) {
  const Tensor left = oriented(args.x, args.transpose_x);
  const Tensor right = oriented(args.y, args.transpose_y);
  const int rank = std::max(left.rank(), right.rank());
  const BroadcastOperand x = BroadcastOperand::at_end(left, rank);
  const BroadcastOperand y = BroadcastOperand::at_end(right, rank);
  if (x.size(rank - 1) != y.size(rank - 2)) {
    refuse(StatusCode::invalid_shape,
           "x of shape {} and y of shape {} have the inner sizes {} and {}, expected them to be equal",
           args.x.shape(), args.y.shape(), x.size(rank - 1), y.size(rank - 2));
  }
  check_paired_rows(args);
  Shape out = (left.rank() == rank ? left : right).shape();
  for (int axis = 0; axis < rank - 2; ++axis) {
    if (x.size(axis) != y.size(axis) && x.size(axis) != 1 && y.size(axis) != 1) {
      refuse(
          StatusCode::invalid_shape,
          "x of shape {} and y of shape {} do not broadcast: dimension {} of the result would be {} and {}",
          args.x.shape(), args.y.shape(), axis, x.size(axis), y.size(axis));
    }
    out[axis] = x.size(axis) == 1 ? y.size(axis) : x.size(axis);
  }
  out[rank - 2] = x.size(rank - 2);
  out[rank - 1] = y.size(rank - 1);
  const bool keeps_rows =
      left.rank() == rank && (rank > 2 || !args.transpose_x) && out[0] == args.x.shape()[0];
  return {left.dtype(), checked_shape("the result's shape", out, left.dtype()),
          keeps_rows ? args.x.lod() : Lod()};
}

void run(const Context& context, const MatmulArgs& args, const Tensor& out) {
  if (out.elements() == 0) return;
  // A GPU needs a row-major copy of a transposed `y`. The CPU transposes `y` a strip at a time, as it packs
  // it.
  const bool copies_y = args.transpose_y && is_gpu(context);
  const Tensor left = oriented(args.x, args.transpose_x);
  const Tensor right = oriented(args.y, copies_y);
  const WideInput x(context, left);
  const WideInput wide_y(context, right);
  const Tensor y = oriented(wide_y.tensor(), args.transpose_y && !copies_y);
  const WideOutput to(context, &out);

  const Matrix weights = Matrix::of(y);
  const std::int64_t rows = out.shape()[out.rank() - 2];
  Gemm gemm{.x = {x.data(), y.dtype(), rows, weights.k_size},
            .weights = weights,
            .out = {to.data(), y.dtype(), rows, weights.width}};
  std::array<Gemm::Batch, max_rank> batches{};
  gemm.batches = merge_batches(BroadcastOperand::at_end(x.tensor(), out.rank()),
                               BroadcastOperand::at_end(y, out.rank()), out.shape(), gemm, batches);
  gemm.run(context);
  to.write_back(context);
}

}  // namespace raglan::ops
