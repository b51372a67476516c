#include "generators/kernels/norm/row_sums.h"
#include "generators/ops/normalize/layer_norm.op.h"

namespace raglan::gen {
namespace {

/// The host passes `x` in place of any optional input that is left out.
class LayerNorm : public NormKernel<LayerNorm> {
 public:
  using NormKernel::NormKernel;

  Input<Buffer<void, 2>> residual{"residual"};
  Input<Buffer<void, 1>> scale{"scale"};
  Input<Buffer<void, 1>> bias{"bias"};
  Input<bool> has_residual{"has_residual"};
  Input<bool> has_scale{"has_scale"};
  Input<bool> has_bias{"has_bias"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    [&](auto&... buffers) { (buffers.set_type(word_type(dtype)), ...); }(x, residual, scale, bias, out);
  }

  void generate() {
    const auto z = [&](const Expr& at) {
      const Expr value = decode(dtype, x(at, row));
      return select(has_residual, value + decode(dtype, residual(at, row)), value);
    };
    // A row of huge or tiny numbers is scaled by a power of two. Other rows have a factor of 1, so their bits
    // do not change.
    const Moments moments = dtype == DType::float64 ? rescaled_before_sums(z) : rescaled_after_sums(z);
    const Expr mean = cast(type, moments.first + moments.offset);
    // Halide 21 lets allocations of different types overlap in a GPU's shared memory, where both the float64
    // sums and these constants are held. So on a GPU the constants are rounded to the compute type, but
    // stored as float64 too.
    const auto stored = [&](const Expr& value) {
      return cast(is_for_gpu() ? Float(64) : type, cast(type, value));
    };
    constants(row) = {stored(moments.factor), stored(mean), stored((moments.first - mean) + moments.offset),
                      stored(1 / sqrt(moments.variance + moments.epsilon))};
    const auto constant = [&](int index) { return cast(type, constants(row)[index]); };

    const Expr standard = ((z(column) * constant(0) - constant(1)) - constant(2)) * constant(3);
    const Expr scaled = select(has_scale, standard * decode(dtype, scale(column)), standard);
    out(column, row) = encode(dtype, select(has_bias, scaled + decode(dtype, bias(column)), scaled));

    start_at_zero(residual, scale, bias);
    schedule_rows(out);
  }

 private:
  using Element = std::function<Expr(const Expr& column)>;

  /// The moments, in float64, of a row that has been multiplied by `factor`. The row's mean is `first +
  /// offset`.
  struct Moments {
    Expr first, offset, variance, epsilon, factor;
  };

  Moments moments_of(const Element& value) {
    // Subtracting the first element limits cancellation: the squares are then at most about the width times
    // the variance.
    const Expr first = value(0);
    const Tuple sums = along_row([&](const Expr& at) {
      const Expr gap = value(at) - first;
      return Tuple(gap, gap * gap);
    });
    const Expr inverse_width = 1 / cast<double>(x.width());
    const Expr offset = sums[0] * inverse_width;
    return {first, offset, sums[1] * inverse_width - offset * offset, epsilon, Expr(1.0)};
  }

  /// float64 holds the square of any narrower float, so only the last pass needs the factor.
  Moments rescaled_after_sums(const Element& z) {
    const Moments plain = moments_of([&](const Expr& at) { return cast<double>(z(at)); });
    const Expr is_tiny = plain.variance + epsilon < Expr(0x1p-200) && abs(plain.first) < Expr(0x1p-60);
    const Expr factor =
        select(plain.variance > Expr(0x1p100), Expr(0x1p-64), is_tiny, Expr(0x1p64), Expr(1.0));
    const Expr square = factor * factor;
    return {plain.first * factor, plain.offset * factor, plain.variance * square, epsilon * square, factor};
  }

  Moments rescaled_before_sums(const Element& z) {
    // Unless epsilon is below 2^-700, it dominates a tiny row's variance, so that row is not scaled up.
    const Expr safe = safe_scale(z);
    const Expr factor = select(safe > 1 && epsilon > Expr(0x1p-700), Expr(1.0), safe);
    Moments moments = moments_of([&](const Expr& at) { return z(at) * factor; });
    // If epsilon underflowed to 0, a row of equal numbers would give 0 / 0.
    const Expr scaled = epsilon * factor * factor;
    moments.epsilon = select(epsilon > 0 && scaled == 0, Expr(0x1p-1000), scaled);
    moments.factor = factor;
    return moments;
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel norm{decl::layer_norm.name};
  for (const DType dtype : decl::layer_norm.inputs[0].dtypes) norm.add<LayerNorm>(dtype);
  return {norm};
}

}  // namespace raglan::gen
