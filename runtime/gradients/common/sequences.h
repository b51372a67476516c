// The two halves of the backward pass of a reduction: from rows to their sequences, and back.
#pragma once

#include "generators/kernels/row_moves/variants.h"
#include "runtime/gradients/common/host.h"

namespace raglan::gradients {

/// A column of `int32` with the sequence of each row.
Tensor sequence_of_each_row(const Context& context, const LodLevel& level);

/// Sees tensors as matrices whose rows form sequences. A tensor that it is given may have any shape with the
/// right number of elements, and one that it returns is a matrix.
class Sequences {
 public:
  Sequences(const Context& context, Lod lod, std::int64_t width)
      : context_(context), lod_(std::move(lod)), width_(width) {}
  /// The sequences of the last level of the LoD of `like`.
  Sequences(const Context& context, const Tensor& like);
  /// The slices of `like` along `axis`. Along dimension 0 they cross the sequences of its LoD.
  static Sequences along(const Context& context, const Tensor& like, std::int64_t axis);

  [[nodiscard]] Tensor pooled(const Tensor& x, PoolType type) const;
  /// Sums the products of `a` and `b` over each sequence.
  [[nodiscard]] Tensor dot(const Tensor& a, const Tensor& b) const;
  /// Divides each sequence's row of `values` by `divisor` of its length.
  [[nodiscard]] Tensor divided(const Tensor& values, const std::function<double(double)>& divisor) const;

  /// `Spread` says what each operand is. One that it does not name may be left out.
  struct Operands {
    std::optional<Tensor> x{}, g{}, a{}, b{};
  };
  [[nodiscard]] Tensor spread(Spread formula, const Operands& operands) const;

  /// The gradient of `pooled`. It reads `x` only for `max` and `min`.
  [[nodiscard]] Tensor unpooled(const Tensor& g, PoolType type, const Tensor& x = {}) const;

 private:
  [[nodiscard]] Tensor as_rows(const Tensor& x) const;
  [[nodiscard]] Tensor per_sequence(const Tensor& values) const;
  [[nodiscard]] Tensor to_end(const Tensor& g, bool is_last) const;

  const Context& context_;
  Lod lod_;
  std::int64_t width_;
};

}  // namespace raglan::gradients
