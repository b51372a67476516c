#include "generators/normalize/layer_norm.op.h"
#include "generators/normalize/row_sums.h"

namespace raglan::gen {
namespace {

/// `x` stands in for an input that is left out.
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
    // Counted from the first element, the squares are at most the width times the variance.
    const Expr first = cast<double>(z(0));
    const Tuple sums = along_row([&](const Expr& at) {
      const Expr gap = cast<double>(z(at)) - first;
      return Tuple(gap, gap * gap);
    });
    const Expr share = 1 / cast<double>(x.width());
    const Expr offset = sums[0] * share;
    const Expr variance = sums[1] * share - offset * offset;
    const Expr mean = cast(type, first + offset);
    constants(row) = {mean, cast(type, (first - mean) + offset), cast(type, 1 / sqrt(variance + epsilon))};

    const Expr standard = ((z(column) - constants(row)[0]) - constants(row)[1]) * constants(row)[2];
    const Expr scaled = select(has_scale, standard * decode(dtype, scale(column)), standard);
    out(column, row) = encode(dtype, select(has_bias, scaled + decode(dtype, bias(column)), scaled));

    start_at_zero(residual, scale, bias);
    schedule_rows(out);
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel norm{decl::layer_norm.name};
  for (const DType dtype : decl::layer_norm.inputs[0].dtypes) norm.add<LayerNorm>(dtype);
  return {norm};
}

}  // namespace raglan::gen
