// The matrix product on the CPU: one block of its terms, for some rows and columns.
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

/// out = activation(start + x weights). A row of x is made of taps that may lie anywhere, each with `depth`
/// elements from `first` on. Every sum is one chain over its terms, so no tile's shape changes its bits.
class GemmMicrokernel : public KernelGenerator<GemmMicrokernel> {
 public:
  GemmMicrokernel(DType dtype, Epilogue epilogue) : dtype_(dtype), epilogue_(epilogue) {}

  Input<Buffer<std::uint64_t, 2>> addresses{"addresses"};  // (tap, row)
  Input<int> first{"first"};
  Input<int> depth{"depth"};
  Input<Buffer<void, 3>> weights{"weights"};  // (lane, term, panel)
  Input<Buffer<void, 2>> start{"start"};      // (column, row): the bias, or `out` itself.
  Input<int> activation{"activation"};
  Input<int> height{"height"};                    // Of a tile. It divides the rows.
  Input<std::uint64_t> next_panel{"next_panel"};  // Where the next call's weights are,
  Input<int> next_panel_step{
      "next_panel_step"};  // and how many bytes of them to fetch for each term of a tile.
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    weights.set_type(word_type(dtype_));
    start.set_type(word_type(dtype_));
    out.set_type(word_type(dtype_));
  }

  void generate() {
    const Var column("column");
    const Var row("row");
    const RDom term(0, depth, 0, addresses.width(), "term");
    const Expr x = element_at(compute_type(dtype_), addresses(term.y, row), first + term.x);
    const Expr weight = weights(column % panel_lanes, term.y * depth + term.x, column / panel_lanes);
    Func sums("sums");
    sums(column, row) = cast(compute_type(dtype_), 0);
    sums(column, row) = multiply_add(x, decode(dtype_, weight), sums(column, row));

    const bool is_plain = epilogue_ == Epilogue::plain;
    const Expr total = decode(dtype_, start(column, row)) + sums(column, row);
    Func result("result");
    result(column, row) = is_plain ? rectify(activation, total) : activate(activation, total);
    out(column, row) = encode(dtype_, result(column, row));

    start_at_zero(addresses, weights, start, out);
    add_address_pass(get_pipeline());
    apply_schedule(schedules::MicrokernelStages{
        .sums = sums,
        .result = result,
        .out = out,
        .column = column,
        .row = row,
        .term = term,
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
