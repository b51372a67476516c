// The base of the CPU's GEMM microkernels. One call adds one block of K, for some rows and columns.
#pragma once

#include "generators/kernels/gemm/panel_constants.h"
#include "generators/support/activation.h"
#include "generators/support/kernel.h"
#include "schedules/gemm/stages.h"

namespace raglan::gen {

/// The element types of a GEMM. Buffers hold them as unsigned integers, and types narrower than 32 bits are
/// packed into 32-bit words.
struct GemmTypes {
  Halide::Type input, weight, accumulator, output;
};

/// Computes out = activation(accumulator_init + x weights) * multiplier. A derived class has `gemm_types()`,
/// and says how x is read.
template <class Self>
class Microkernel : public KernelGenerator<Self> {
 public:
  Halide::GeneratorInput<Halide::Buffer<void, 3>> weights{"weights"};  // (lane, word of K, panel)
  // (column, row): the bias, or `out` itself.
  Halide::GeneratorInput<Halide::Buffer<void, 2>> accumulator_init{"accumulator_init"};
  Halide::GeneratorInput<int> activation{"activation"};
  // (column, row): the other half of a gated product, or ones. `Epilogue::plain` does not read it.
  Halide::GeneratorInput<Halide::Buffer<void, 2>> multiplier{"multiplier"};
  Halide::GeneratorInput<int> height{"height"};  // The rows in a tile. It must divide the number of rows.
  // The address of the next call's weights, and how many bytes of them to prefetch for each word of a tile.
  Halide::GeneratorInput<std::uint64_t> next_panel{"next_panel"};
  Halide::GeneratorInput<int> next_panel_step{"next_panel_step"};

  void configure() {
    types = static_cast<const Self&>(*this).gemm_types();
    sums(column, row) = Halide::cast(types.accumulator, 0);
    weights.set_type(Halide::UInt(std::max(types.weight.bits(), 32)));
    accumulator_init.set_type(Halide::UInt(types.output.bits()));
    multiplier.set_type(Halide::UInt(types.output.bits()));
    // The output is added here, because Halide wants it after the inputs of the derived class.
    out_ = this->template add_output<Halide::Buffer<void, 2>>("out", Halide::UInt(types.output.bits()));
  }

 protected:
  [[nodiscard]] Halide::Expr weight_word(const Halide::Expr& index) const {
    return weights(column % panel_lanes, index, column / panel_lanes);
  }

  /// Defines `out` from `product`, which is x weights in the output's type. `k` is the domain of `sums`.
  schedules::MicrokernelStages finish(const Halide::Expr& product, const Halide::RDom& k,
                                      const std::function<Halide::Expr(const Halide::Expr&)>& activate,
                                      bool multiplies = true) {
    auto& out = *out_;
    Halide::Func result("result");
    result(column, row) =
        activate(Halide::reinterpret(types.output, accumulator_init(column, row)) + product);
    const Halide::Expr factor = Halide::reinterpret(types.output, multiplier(column, row));
    out(column, row) =
        Halide::reinterpret(out.type(), multiplies ? result(column, row) * factor : result(column, row));
    start_at_zero(weights, accumulator_init, multiplier, out);
    return {.sums = sums,
            .result = result,
            .out = out,
            .column = column,
            .row = row,
            .k = k,
            .weights = weights,
            .height = height,
            .next_panel = next_panel,
            .next_panel_step = next_panel_step,
            .panel_lanes = panel_lanes,
            .strip_columns = strip_columns,
            .heavy_activations = {is_activation(activation, "gelu"), is_activation(activation, "sigmoid"),
                                  is_activation(activation, "silu"), is_activation(activation, "tanh")}};
  }

  GemmTypes types;
  const Halide::Var column{"column"}, row{"row"};
  Halide::Func sums{"sums"};

 private:
  Halide::GeneratorOutput<Halide::Buffer<void, 2>>* out_ = nullptr;
};

}  // namespace raglan::gen
