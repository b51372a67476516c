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

  /// The arguments are (context, first, sequences). The part starts with sequence `first`.
  using RangeVisitor = std::function<void(const Context&, std::int64_t, const LodLevel&)>;
  /// Splits the sequences into parts whose rows can be indexed in 32 bits. The parts have equal sizes, and
  /// may overlap.
  void for_each_range(const Context& context, const RangeVisitor& visit) const;

  /// The arguments are (context, rows, sequences, results).
  using PartVisitor = std::function<void(const Context&, Rows, const LodLevel&, Rows)>;
  /// Does the same for a reduction, whose `out` must not alias `x`.
  void for_each_part(const Context& context, const Tensor& out, const PartVisitor& visit) const;

  /// `empty_result` is the result when the axis has size 0.
  void reduce(const Context& context, Reduction reduction, Divisor divisor, Scalar empty_result,
              const Tensor& out) const;

  /// Whether the axis is the last and has only a few elements, in a tensor that `reduce_short_lines` takes.
  [[nodiscard]] bool has_short_lines(const Context& context) const;
  /// For `max_with_index`, `out` gets the positions.
  void reduce_short_lines(const Context& context, Reduction reduction, Divisor divisor,
                          const Tensor& out) const;

  const Tensor& x;
  std::int64_t given_axis;
  int axis;
  std::int64_t outer = 1, size, inner = 1;
};

/// A LoD level of `count` sequences, each of `length` rows.
std::shared_ptr<const LodLevel> uniform_level(const Context& context, std::int64_t count,
                                              std::int64_t length);

}  // namespace raglan::ops
