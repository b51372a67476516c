// The GEMM microkernel for the CPU. One call adds one block of K, for some rows and columns.
#include "generators/compiler/passes/addresses.h"
#include "generators/compiler/passes/multiply_add.h"
#include "generators/kernels/gemm/constants.h"
#include "generators/support/activation.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/gemm/stages.h"

namespace raglan::gen {
namespace {

using Halide::Func;
using Halide::RDom;

/// Computes out = activation(start + x weights). A row of x is made of taps that may lie at any address, and
/// each tap has `k_size` elements from `k_begin` on. Every sum is accumulated in order of k, so the shape of
/// a tile cannot change its bits.
class GemmMicrokernel : public KernelGenerator<GemmMicrokernel> {
 public:
  GemmMicrokernel(DType dtype, Epilogue epilogue) : dtype_(dtype), epilogue_(epilogue) {}

  Input<Buffer<std::uint64_t, 2>> addresses{"addresses"};  // (tap, row)
  Input<int> k_begin{"k_begin"};
  Input<int> k_size{"k_size"};
  Input<Buffer<void, 3>> weights{"weights"};                    // (lane, k, panel)
  Input<Buffer<void, 2>> accumulator_init{"accumulator_init"};  // (column, row): the bias, or `out` itself.
  Input<int> activation{"activation"};
  Input<int> height{"height"};  // The rows in a tile. It must divide the number of rows.
  // The address of the next call's weights, and how many bytes of them to prefetch for each k of a tile.
  Input<std::uint64_t> next_panel{"next_panel"};
  Input<int> next_panel_step{"next_panel_step"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    weights.set_type(word_type(dtype_));
    accumulator_init.set_type(word_type(dtype_));
    out.set_type(word_type(dtype_));
  }

  void generate() {
    const Var column("column");
    const Var row("row");
    const RDom k(0, k_size, 0, addresses.width(), "k");
    const Expr x = element_at(compute_type(dtype_), addresses(k.y, row), k_begin + k.x);
    const Expr weight = weights(column % panel_lanes, k.y * k_size + k.x, column / panel_lanes);
    Func sums("sums");
    sums(column, row) = cast(compute_type(dtype_), 0);
    sums(column, row) = multiply_add(x, decode(dtype_, weight), sums(column, row));

    const bool is_plain = epilogue_ == Epilogue::plain;
    const Expr total = decode(dtype_, accumulator_init(column, row)) + sums(column, row);
    Func result("result");
    result(column, row) = is_plain ? rectify(activation, total) : activate(activation, total);
    out(column, row) = encode(dtype_, result(column, row));

    start_at_zero(addresses, weights, accumulator_init, out);
    add_address_pass(get_pipeline());
    apply_schedule(schedules::MicrokernelStages{
        .sums = sums,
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
        .is_plain = is_plain,
        .heavy_activations = {is_activation(activation, "gelu"), is_activation(activation, "sigmoid"),
                              is_activation(activation, "tanh")},
        .tuned = dtype_ == DType::float32});
  }

 private:
  DType dtype_;
  Epilogue epilogue_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel multiply{"gemm_microkernel"};
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const Epilogue epilogue : {Epilogue::plain, Epilogue::any}) {
      multiply.add_as<GemmMicrokernel>({key_of(dtype), enum_key("Epilogue", {"plain", "any"}, epilogue)},
                                       dtype, epilogue);
    }
  }
  return {multiply};
}

}  // namespace raglan::gen
