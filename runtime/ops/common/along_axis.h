// A contiguous tensor is `outer` sequences of `size` rows along any one dimension, so pooling reduces it.
#pragma once

#include <functional>

#include "runtime/kernels/segment_reduce/segment_reduce.h"
#include "runtime/ops/common/host.h"

namespace raglan::ops {

struct AlongAxis {
  AlongAxis(const Tensor& x, std::int64_t given_axis);

  /// Without that dimension, or with the size 1 there.
  [[nodiscard]] TensorSpec reduced_spec(bool keep_dim, DType dtype) const;

  /// (context, rows, sequences, results)
  using Visit = std::function<void(const Context&, Rows, const LodLevel&, Rows)>;
  /// Visits parts that can be counted in 32 bits. They may overlap, so `out` may not be `x`.
  void for_each_part(const Context& context, const Tensor& out, const Visit& visit) const;

  /// `of_nothing` is the result along a size of 0.
  void reduce(const Context& context, Reduction reduction, Divisor divisor, double of_nothing,
              const Tensor& out) const;

  const Tensor& x;
  int axis;
  std::int64_t outer = 1, size, inner = 1;
  bool counts_from_end;
};

}  // namespace raglan::ops
