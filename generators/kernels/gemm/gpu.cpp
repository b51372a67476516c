// GEMM on a GPU.
#include "generators/compiler/passes/aliases.h"
#include "generators/kernels/gemm/tiled_sums.h"
#include "generators/kernels/gemm/variants.h"
#include "generators/support/activation.h"
#include "generators/support/literal.h"
#include "generators/support/storage.h"

namespace raglan::gen {
namespace {

/// A gated product keeps two sums for each column, so a thread takes half as many columns, unless that is
/// less than one vector.
schedules::TileShape shape_of(GemmTile tile, int gates) {
  constexpr std::array<schedules::TileShape, 4> shapes{{
      // Threads across and down, columns and rows for each, depth, and lanes.
      {16, 8, 2, 2, 64},      // small
      {16, 16, 4, 4, 16},     // unaligned
      {16, 16, 4, 4, 32, 4},  // medium
      {16, 16, 8, 8, 16, 4},  // large
  }};
  schedules::TileShape shape = shapes.at(static_cast<int>(tile));
  if (shape.columns_per_thread / gates >= shape.lanes) shape.columns_per_thread /= gates;
  return shape;
}

template <class Self>
class GemmGpu : public KernelGenerator<Self> {
 public:
  GemmGpu(DType dtype, GemmTile tile) : dtype_(dtype), shape_(shape_of(tile, Self::gates)) {}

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
  static constexpr int gates = 1;

  /// With two gates, the last dimension of `weights` has the two halves of a gated product, and the bias of
  /// the second half starts at `second_bias`.
  void multiply(Halide::Func out, const auto& left, const Expr& second_bias = 0) {
    const auto right = [&](const LaneIndex& column, const Expr& half, const Expr& k, const Expr& batch) {
      return decode(dtype_,
                    weights(column.in(weights), inside(weights, 1, k), Self::gates > 1 ? half : batch));
    };
    const schedules::TiledSums tiled = tiled_sums(shape_, weights.height(), weights.width(), left, right);
    const auto [column, row, batch] = std::tuple(tiled.column, tiled.row, tiled.batch);
    const auto biased = [&](int half) {
      const Expr sum = tiled.sums(column, half, row, batch);
      return branch(has_bias, decode(dtype_, bias(inside(bias, 0, half * second_bias + column))) + sum, sum);
    };
    Halide::Func result("result");
    const Expr activated = activate(activation, biased(0));
    result(column, row, batch) = Self::gates > 1 ? activated * biased(1) : activated;
    out(column, row, batch) = encode(dtype_, result(column, row, batch));

    std::vector<Expr> cases;
    for (const char* name : {"sigmoid", "tanh", "gelu", "silu"}) {
      cases.push_back(is_activation(activation, name));
    }
    start_at_zero(x, weights, bias, out.output_buffer());
    this->apply_schedule(schedules::GemmGpuStages{{tiled, Self::gates, result, out, cases}});
  }

  [[nodiscard]] auto rows_of_x() const {
    return [this](const LaneIndex& k, const Expr& row, const Expr& batch) {
      return decode(dtype_, x(k.in(x), clamp_to_edge(x, 1, row), batch));
    };
  }

  DType dtype_;
  schedules::TileShape shape_;
};

class MatMul : public GemmGpu<MatMul> {
 public:
  using GemmGpu::GemmGpu;

  Output<Buffer<void, 3>> out{"out"};

  void generate() { multiply(out, rows_of_x()); }
};

/// The two halves of a gated product share each tile of `x`.
class GatedMatMul : public GemmGpu<GatedMatMul> {
 public:
  using GemmGpu::GemmGpu;
  static constexpr int gates = 2;

  Input<int> second_bias{"second_bias"};
  Output<Buffer<void, 3>> out{"out"};

  void generate() { multiply(out, rows_of_x(), second_bias); }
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
    multiply(out, [&](const LaneIndex& k, const Expr& row, const Expr& batch) {
      const auto field = [&](int index) { return window_table(clamp_to_edge(window_table, 0, row), index); };
      const Expr tap = k.first / x.width();
      const Expr offset = start + tap;
      const Expr is_there = offset >= -field(1) && offset < field(2);
      const Expr read = field(0) + select(is_there, cast<int>(offset), 0);
      const LaneIndex column{k.first - tap * x.width(), k.lane, k.lanes};
      const Expr value = decode(dtype_, x(column.in(x), inside(x, 1, read), batch));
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
    for (const GemmTile tile : {GemmTile::small, GemmTile::unaligned, GemmTile::medium, GemmTile::large}) {
      if (dtype == DType::float64 && tile != GemmTile::small) continue;
      const std::vector keys{key_of(dtype),
                             enum_key("GemmTile", {"small", "unaligned", "medium", "large"}, tile)};
      multiply.add_as<MatMul>(keys, dtype, tile);
      gated.add_as<GatedMatMul>(keys, dtype, tile);
      convolve.add_as<Convolve>(keys, dtype, tile);
    }
  }
  return {multiply, gated, convolve};
}

}  // namespace raglan::gen
