// Along any axis, a contiguous tensor is `outer` sequences of `size` rows of `inner` elements, so the
// sequence pooling kernels can reduce it.
#pragma once

#include <functional>

#include "runtime/kernels/segment_reduce/segment_reduce.h"
#include "runtime/ops/common/host.h"

namespace raglan::ops {

struct AlongAxis {
  AlongAxis(const Tensor& x, std::int64_t given_axis);

  /// The spec of a reduction's result. The axis is removed, or has size 1 with `keep_dim`.
  [[nodiscard]] TensorSpec reduced_spec(bool keep_dim, DType dtype) const;

  /// The arguments are (context, rows, sequences, results).
  using PartVisitor = std::function<void(const Context&, Rows, const LodLevel&, Rows)>;
  /// Splits the sequences into parts whose rows can be indexed in 32 bits. Parts may overlap, so `out` must
  /// not alias `x`.
  void for_each_part(const Context& context, const Tensor& out, const PartVisitor& visit) const;

  /// `empty_result` is the result when the axis has size 0.
  void reduce(const Context& context, Reduction reduction, Divisor divisor, double empty_result,
              const Tensor& out) const;

  const Tensor& x;
  int axis;
  std::int64_t outer = 1, size, inner = 1;
  bool counts_from_end;
};

}  // namespace raglan::ops
