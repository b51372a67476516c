// The algorithm of `layer_norm` and `rms_norm`.
#pragma once

#include "generators/interface/schema/op.h"
#include "generators/kernels/norm/row_sums.h"

namespace raglan::gen {

/// Whether a row's mean is subtracted. If it is kept, the "variance" is the mean of the squares.
enum class Mean : std::uint8_t { subtracted, kept };

/// The host passes `x` in place of any optional input that is left out. The quick version is for `float32` on
/// the CPU. It takes the sums in float64 only for the rows that need them.
class Standardize : public NormKernel<Standardize> {
 public:
  Standardize(DType dtype, Mean mean, bool is_quick)
      : NormKernel(dtype), centers_(mean == Mean::subtracted), is_quick_(is_quick) {}

  Input<double> epsilon{"epsilon"};
  Input<Buffer<void, 2>> residual{"residual"};
  Input<Buffer<void, 2>> scale{"scale"};
  Input<Buffer<void, 2>> bias{"bias"};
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
    constants(row) = constants_for(is_quick_                 ? quick_moments(z)
                                   : dtype == DType::float64 ? rescaled_before_sums(z)
                                                             : rescaled_after_sums(z));
    const auto constant = [&](int index) { return cast(type, constants(row)[index]); };

    const Expr rescaled = z(column) * constant(0);
    const Expr standard = (centers_ ? (rescaled - constant(1)) - constant(2) : rescaled) * constant(3);
    const Expr scaled = select(has_scale, standard * of_column(scale), standard);
    const Expr shifted = select(has_bias, scaled + of_column(bias), scaled);
    out(column, row) = encode(dtype, centers_ ? shifted : scaled);

    if (is_quick_) {
      quick_.common_cases = {has_residual && has_scale && has_bias, !has_residual && has_scale && has_bias,
                             !has_residual && !has_scale && !has_bias};
      if (!centers_) quick_.common_cases = {!has_residual && has_scale, !has_residual && !has_scale};
      apply_schedule(schedules::QuickNormStages{stages_of(out, residual, scale, bias), quick_});
    } else {
      schedule_rows(out, residual, scale, bias);
    }
  }

 private:
  using Element = std::function<Expr(const Expr& column)>;

  /// The moments, in float64, of a row that has been multiplied by `factor`. The row's mean is `first +
  /// offset`.
  struct Moments {
    Expr first, offset, variance, epsilon, factor;
  };

  /// The host passes `scale` and `bias` with a row stride of 0, or passes `x` in place of a missing one. A
  /// GPU reads the current row and not row 0, because in an in-place call another thread block may be writing
  /// row 0 of `x`.
  [[nodiscard]] Expr of_column(const auto& input) const {
    return decode(dtype, input(column, is_for_gpu() ? Expr(row) : 0));
  }

  /// Returns the factor, the mean in two parts, and 1 over the standard deviation.
  [[nodiscard]] Tuple constants_for(const Moments& moments) const {
    const Expr mean = cast(type, moments.first + moments.offset);
    return {as_constant(moments.factor), as_constant(mean),
            as_constant((moments.first - mean) + moments.offset),
            as_constant(1 / sqrt(moments.variance + moments.epsilon))};
  }

  /// Returns the moments from `float32` sums of the elements and their squares. It falls back to float64 sums
  /// if the mean is at least twice the standard deviation, or if a square may have overflowed or underflowed.
  Moments quick_moments(const Element& z) {
    constexpr int lanes = quick_norm_lanes;
    constexpr int windows_in_block = quick_norm_block / lanes;
    const Var block("block");
    const auto terms = [](const Expr& value) { return Tuple(value, value * value); };
    const auto add = [](const Tuple& a, const Tuple& b) { return Tuple(a[0] + b[0], a[1] + b[1]); };

    // The first block starts from the row's tail. That is read with the last window, and masked.
    const Expr windows = x.width() / lanes;
    const Expr in_last = inside(x, 0, x.width() - lanes, lanes) + lane;
    Halide::FuncRef by_lane = quick_.lanes(lane, block, row);
    by_lane = terms(select(in_last < select(block == 0, windows * lanes, x.width()), 0.0F, z(in_last)));
    Halide::RDom window(0, windows_in_block, "window");
    stop_at(window, window, min(windows - block * windows_in_block, windows_in_block));
    by_lane = add(by_lane, terms(z(inside(x, 0, (block * windows_in_block + window) * lanes, lanes) + lane)));

    Halide::Func wider = quick_.lanes;
    for (int count = lanes / 2; count >= 1; count /= 2) {
      const Tuple joined = add(wider(lane, block, row), wider(lane + count, block, row));
      wider = quick_.folded.emplace_back("folded");
      wider(lane, block, row) = joined;
    }
    const Halide::RDom blocks(0, (windows - 1) / windows_in_block + 1, "blocks");
    Halide::FuncRef total = quick_.total(row);
    total = Tuple(Expr(0.0), Expr(0.0));
    total = add(total, Tuple(cast<double>(wider(0, blocks, row)[0]), cast<double>(wider(0, blocks, row)[1])));

    const Expr inverse_width = 1 / cast<double>(x.width());
    const Expr mean = centers_ ? total[0] * inverse_width : Expr(0.0);
    const Expr variance = total[1] * inverse_width - mean * mean;
    Halide::FuncRef quick = quick_.moments(row);
    quick =
        Tuple(mean, variance,
              cast<int>(mean * mean < 4 * variance && variance > Expr(0x1p-80) && variance < Expr(0x1p80)));
    is_row_skipped = Expr(quick[2]) != 0;
    const Moments exact = rescaled_after_sums(z);
    const auto pick = [&](const Expr& a, const Expr& b) { return select(is_row_skipped, a, b); };
    return {pick(Expr(0.0), exact.first), pick(quick[0], exact.offset), pick(quick[1], exact.variance),
            pick(epsilon, exact.epsilon), pick(Expr(1.0), exact.factor)};
  }

  Moments moments_of(const Element& value) {
    // Subtracting the first element limits cancellation: the squares are then at most about the width times
    // the variance.
    const Expr first = centers_ ? value(0) : Expr(0.0);
    const Tuple sums = along_row([&](const Expr& at) {
      const Expr gap = value(at) - first;
      return Tuple(gap, gap * gap);
    });
    const Expr inverse_width = 1 / cast<double>(x.width());
    const Expr offset = centers_ ? sums[0] * inverse_width : Expr(0.0);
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

  bool centers_, is_quick_;
  schedules::QuickSum quick_;
};

inline std::vector<Kernel> standardizing_kernels(const decl::Op& op, Mean mean) {
  Kernel norm{op.name};
  for (const DType dtype : op.inputs[0].dtypes) norm.add_as<Standardize>({key_of(dtype)}, dtype, mean, false);
  Kernel quick{.name = op.name + "_quick", .arguments_of = op.name};
  quick.add_as<Standardize>({key_of(DType::float32)}, DType::float32, mean, true);
  return {norm, quick};
}

}  // namespace raglan::gen
