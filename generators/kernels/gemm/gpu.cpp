// GEMM on a GPU.
#include "generators/compiler/passes/aliases.h"
#include "generators/kernels/gemm/tiled_sums.h"
#include "generators/support/activation.h"
#include "generators/support/literal.h"
#include "generators/support/storage.h"

namespace raglan::gen {
namespace {

template <class Self>
class GemmGpu : public KernelGenerator<Self> {
 public:
  explicit GemmGpu(DType dtype) : dtype_(dtype) {}

  Halide::GeneratorInput<Halide::Buffer<void, 3>> x{"x"};              // (k, row, batch)
  Halide::GeneratorInput<Halide::Buffer<void, 3>> weights{"weights"};  // (column, k, batch)
  Halide::GeneratorInput<Halide::Buffer<void, 1>> bias{"bias"};
  Halide::GeneratorInput<bool> has_bias{"has_bias"};
  Halide::GeneratorInput<int> activation{"activation"};

  void configure() {
    x.set_type(word_type(dtype_));
    weights.set_type(word_type(dtype_));
    bias.set_type(word_type(dtype_));
    static_cast<Self*>(this)->out.set_type(word_type(dtype_));
  }

 protected:
  void multiply(Halide::Func out, const auto& left) {
    const schedules::TiledSums tiled = tiled_sums(
        weights.height(), left,
        [&](const Expr& column, const Expr& /*gate*/, const Expr& k, const Expr& batch) {
          return decode(dtype_, weights(clamp_to_edge(weights, 0, column), inside(weights, 1, k), batch));
        });
    const Expr sum = tiled.sums(tiled.column, 0, tiled.row, tiled.batch);
    out(tiled.column, tiled.row, tiled.batch) =
        encode(dtype_, activate(activation, biased(sum, tiled.column)));

    start_at_zero(x, weights, bias, out.output_buffer());
    this->apply_schedule(schedules::GemmGpuStages{tiled, out});
  }

  [[nodiscard]] Expr biased(const Expr& sum, const Expr& column) const {
    return branch(has_bias, decode(dtype_, bias(inside(bias, 0, column))) + sum, sum);
  }

  DType dtype_;
};

class MatMul : public GemmGpu<MatMul> {
 public:
  using GemmGpu::GemmGpu;

  Output<Buffer<void, 3>> out{"out"};

  void generate() {
    multiply(out, [&](const Expr& k, const Expr& row, const Expr& batch) {
      return decode(dtype_, x(inside(x, 0, k), clamp_to_edge(x, 1, row), batch));
    });
  }
};

/// The last dimension of `weights` has the two halves of a gated product, which share each tile of `x`.
class GatedMatMul : public GemmGpu<GatedMatMul> {
 public:
  using GemmGpu::GemmGpu;

  Input<int> second_bias{"second_bias"};  // Where the bias of the second half starts.
  Output<Buffer<void, 3>> out{"out"};

  void generate() {
    const schedules::TiledSums tiled = tiled_sums(
        weights.height(),
        [&](const Expr& k, const Expr& row, const Expr& batch) {
          return decode(dtype_, x(inside(x, 0, k), clamp_to_edge(x, 1, row), batch));
        },
        [&](const Expr& column, const Expr& half, const Expr& k, const Expr& /*batch*/) {
          return decode(dtype_, weights(clamp_to_edge(weights, 0, column), inside(weights, 1, k), half));
        });
    const auto sum = [&](int half) {
      return biased(tiled.sums(tiled.column, half, tiled.row, tiled.batch),
                    half * second_bias + tiled.column);
    };
    out(tiled.column, tiled.row, tiled.batch) = encode(dtype_, activate(activation, sum(0)) * sum(1));

    start_at_zero(x, weights, bias, out);
    apply_schedule(schedules::GemmGpuStages{tiled, out, 2});
  }
};

/// A convolution as an implicit GEMM: k runs through each tap in turn, and the taps are read in place.
class Convolve : public GemmGpu<Convolve> {
 public:
  using GemmGpu::GemmGpu;

  /// (row, field). The fields are the row's index in `x`, the number of rows before it in its sequence, and
  /// the number from it to the end of the sequence.
  Input<Buffer<int, 2>> window_table{"window_table"};
  Input<std::int64_t> start{"start"};
  Output<Buffer<void, 3>> out{"out"};

  void generate() {
    start_at_zero(window_table);
    multiply(out, [&](const Expr& k, const Expr& row, const Expr& batch) {
      const auto field = [&](int index) { return window_table(clamp_to_edge(window_table, 0, row), index); };
      const Expr tap = k / x.width();
      const Expr offset = start + tap;
      const Expr is_there = offset >= -field(1) && offset < field(2);
      const Expr read = field(0) + select(is_there, cast<int>(offset), 0);
      const Expr value = decode(dtype_, x(inside(x, 0, k - tap * x.width()), inside(x, 1, read), batch));
      return select(is_there, value, literal(value.type(), 0));
    });
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel multiply{"gemm_gpu"};
  Kernel gated{"gated_gemm_gpu"};
  Kernel convolve{"conv_gpu"};
  for (const DType dtype : {DType::float32, DType::float64}) {
    multiply.add<MatMul>(dtype);
    gated.add<GatedMatMul>(dtype);
    convolve.add<Convolve>(dtype);
  }
  return {multiply, gated, convolve};
}

}  // namespace raglan::gen
