// The gradients of softmax and of the norms, along the last dimension. Each sums over the row in float64, and
// then maps the row's elements.
#include "generators/kernels/norm/row_sums.h"
#include "generators/support/maths.h"

namespace raglan::gen {
namespace {

using Halide::Tuple;

template <class Self>
class RowGradient : public NormKernel<Self> {
 public:
  using NormKernel<Self>::NormKernel;

  Halide::GeneratorInput<Halide::Buffer<void, 2>> g{"g"};  // (column, row): the gradient of the output.

 protected:
  void set_types(auto&... others) {
    this->x.set_type(word_type(this->dtype));
    g.set_type(word_type(this->dtype));
    (others.set_type(word_type(this->dtype)), ...);
  }
  [[nodiscard]] Expr element(const auto& input, const Expr& at) const {
    return decode(this->dtype, input(at, this->row));
  }
  [[nodiscard]] Expr wide(const auto& input, const Expr& at) const {
    return Halide::cast<double>(element(input, at));
  }
  [[nodiscard]] Expr stored(const Expr& value) const {
    return encode(this->dtype, Halide::cast(this->type, value));
  }

  /// Returns a power of two that keeps the squares of the row in range. Only `float64` needs one.
  Expr rescaling() {
    if (this->dtype != DType::float64) return Expr(1.0);
    return this->safe_scale([&](const Expr& at) { return wide(this->x, at); });
  }
};

/// Here `x` is the output of the forward pass.
class SoftmaxGradient : public RowGradient<SoftmaxGradient> {
 public:
  SoftmaxGradient(DType dtype, bool is_log) : RowGradient(dtype), is_log_(is_log) {}

  Output<Buffer<void, 2>> out{"out"};

  void configure() { set_types(out); }

  void generate() {
    const auto term = [&](const Expr& at) {
      return Tuple(is_log_ ? wide(g, at) : wide(g, at) * wide(x, at));
    };
    constants(row) = as_constant(along_row(term)[0]);
    const Expr sum = cast(type, constants(row));
    out(column, row) = stored(is_log_ ? element(g, column) - maths::exp(element(x, column)) * sum
                                      : element(x, column) * (element(g, column) - sum));
    schedule_rows(out, g);
  }

 private:
  bool is_log_;
};

/// The gradient of `gain` x / max(norm, `epsilon`).
class L2Gradient : public RowGradient<L2Gradient> {
 public:
  using RowGradient::RowGradient;

  Input<double> epsilon{"epsilon"};
  Input<double> gain{"gain"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() { set_types(out); }

  void generate() {
    const Expr scale = rescaling();
    const Tuple sums = along_row([&](const Expr& at) {
      const Expr value = wide(x, at) * scale;
      return Tuple(value * value, value * wide(g, at));
    });
    const Expr norm = sqrt(sums[0]);
    const Expr is_short = epsilon * scale > norm;
    constants(row) = {select(is_short, gain / epsilon, gain / norm * scale),
                      select(is_short, Expr(0.0), sums[1] / sums[0]), scale};
    const Tuple of_row = constants(row);
    out(column, row) = stored((wide(g, column) - wide(x, column) * of_row[2] * of_row[1]) * of_row[0]);
    schedule_rows(out, g);
  }
};

/// The gradient of `layer_norm` if the row `is_centered`, and otherwise that of `rms_norm`. The second output
/// holds the terms whose sum over the rows is the gradient of `scale`.
class StandardizeGradient : public RowGradient<StandardizeGradient> {
 public:
  StandardizeGradient(DType dtype, bool is_centered) : RowGradient(dtype), is_centered_(is_centered) {}

  Input<double> epsilon{"epsilon"};
  Input<Buffer<void, 1>> scale{"scale"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    set_types(scale);
    out.set_type({word_type(dtype), word_type(dtype)});
  }

  void generate() {
    // Beside an `epsilon`, tiny squares do not matter, and scaling them up could make it overflow.
    const Expr safe = rescaling();
    const Expr factor = dtype == DType::float64 ? select(epsilon > 0 && safe > 1, Expr(1.0), safe) : safe;
    const Expr width = cast<double>(x.width());
    const auto scaled_g = [&](const Expr& at) {
      return wide(g, at) * cast<double>(decode(dtype, scale(at)));
    };

    Tuple totals(Expr(0.0), Expr(0.0));
    if (is_centered_) {
      totals = along_row([&](const Expr& at) { return Tuple(wide(x, at) * factor, scaled_g(at)); });
    }
    const Expr mean = totals[0] * (1 / width);
    const Tuple moments = along_row([&](const Expr& at) {
      const Expr deviation = wide(x, at) * factor - mean;
      return Tuple(deviation * deviation, deviation * scaled_g(at));
    });
    const Expr inverse = 1 / sqrt(moments[0] / width + epsilon * factor * factor);
    constants(row) = {factor, mean, inverse, totals[1] / width, moments[1] / width * inverse};

    const Tuple of_row = constants(row);
    const Expr standard = (wide(x, column) * of_row[0] - of_row[1]) * of_row[2];
    out(column, row) = {
        stored((scaled_g(column) - of_row[3] - standard * of_row[4]) * (of_row[2] * of_row[0])),
        stored(wide(g, column) * standard)};
    schedule_rows(out, g, scale);
  }

 private:
  bool is_centered_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel softmax{"softmax_backward"};
  Kernel log_softmax{.name = "log_softmax_backward", .arguments_of = softmax.name};
  Kernel l2{"l2_normalize_backward"};
  Kernel layer{.name = "layer_norm_backward", .outputs = {"x_grad", "scale_terms"}};
  Kernel rms{.name = "rms_norm_backward", .outputs = layer.outputs, .arguments_of = layer.name};
  for (const DType dtype : {DType::float32, DType::float64}) {
    softmax.add_as<SoftmaxGradient>({key_of(dtype)}, dtype, false);
    log_softmax.add_as<SoftmaxGradient>({key_of(dtype)}, dtype, true);
    l2.add<L2Gradient>(dtype);
    layer.add_as<StandardizeGradient>({key_of(dtype)}, dtype, true);
    rms.add_as<StandardizeGradient>({key_of(dtype)}, dtype, false);
  }
  return {softmax, log_softmax, l2, layer, rms};
}

}  // namespace raglan::gen
