// Running sums. A block of a long sequence starts from the sum of the blocks before it.
#include "generators/compiler/passes/aliases.h"
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/scan/block_kernel.h"
#include "generators/support/maths.h"

namespace raglan::gen {
namespace {

Expr as_running(DType dtype, const Expr& word) {
  return maths::wrapping(Halide::cast(compute_type(accumulator_dtype(dtype)), decode(dtype, word)));
}

class BlockTotals : public BlockKernel<BlockTotals> {
 public:
  BlockTotals(DType dtype, Vectors vectors) : dtype_(dtype), vectors_(vectors) {}

  Output<Buffer<void, 2>> out{"out"};  // (column, block)

  void configure() {
    x.set_type(word_type(dtype_));
    x.set_dimensions(2);
    out.set_type(word_type(accumulator_dtype(dtype_)));
  }

  void generate() {
    const std::vector<Expr> total = sum_rows(vectors_, scan_block_rows(is_for_gpu()), [&](const Expr& row) {
      return Tuple(as_running(dtype_, x(column_for(vectors_), row)));
    });
    out(column, block) = encode(accumulator_dtype(dtype_), total[0]);
    schedule_sums(vectors_, out);
  }

 private:
  DType dtype_;
  Vectors vectors_;
};

template <class Self>
class ScanKernel : public BlockKernel<Self> {
 public:
  explicit ScanKernel(DType dtype) : dtype(dtype), wide(accumulator_dtype(dtype)) {}

  Halide::GeneratorInput<Halide::Buffer<void, 2>> carries{"carries"};  // (column, block)
  Halide::GeneratorInput<bool> has_carries{"has_carries"};
  Halide::GeneratorInput<bool> exclusive{"exclusive"};
  Halide::GeneratorInput<bool> reverse{"reverse"};

 protected:
  void configure_inputs() {
    this->x.set_type(word_type(dtype));
    this->x.set_dimensions(2);
    carries.set_type(word_type(wide));
  }

  /// The row that block `index` reaches after `steps` steps.
  [[nodiscard]] Expr row(const Expr& steps, const Expr& index) const {
    return inside(
        this->x, 1,
        select(reverse, this->ends(index) - 1, this->begins(index)) + select(reverse, -1, 1) * steps);
  }
  [[nodiscard]] Expr term(const Expr& steps, const Expr& index) const {
    return as_running(dtype, this->x(this->column, row(steps, index)));
  }
  /// The sum of the blocks before block `index`.
  [[nodiscard]] Expr start(const Expr& index) const {
    const Expr carry = as_running(wide, carries(this->column, index));
    return branch(has_carries, carry, Halide::cast(carry.type(), 0));
  }

  const DType dtype, wide;
};

class ScanBlocks : public ScanKernel<ScanBlocks> {
 public:
  using ScanKernel::ScanKernel;

  Output<Buffer<void, 2>> out{"out"};  // (column, row)

  void configure() {
    configure_inputs();
    out.set_type(word_type(dtype));
  }

  void generate() {
    const int max_rows = scan_block_rows(is_for_gpu());
    const Var step("step");
    RDom r(0, max_rows, "r");
    RDom each(0, max_rows, 0, begins.width(), "each");
    Func running("running");
    // `running` at a step is the sum of the rows before that step.
    running(column, step, block) = Halide::undef(start(block).type());
    running(column, 0, block) = start(block);
    if (is_for_gpu()) {
      // A thread takes every step, even past the block's end, so that all its loads are in flight together.
      const Expr rows = length(block, max_rows);
      const Expr read = select(reverse, ends(block) - 1 - min(r, rows), begins(block) + min(r, rows));
      running(column, r + 1, block) =
          running(column, r, block) + as_running(dtype, x(column, clamp(read, 0, x.height() - 1)));
      each.where(each.x < length(each.y, max_rows));
    } else {
      stop_at(r, r, length(block, max_rows));
      running(column, r + 1, block) = running(column, r, block) + term(r, block);
      stop_at(each, each.x, length(each.y, max_rows));
    }
    const auto after = [&](const Expr& steps) { return running(column, steps, each.y); };
    // A GPU holds `running` in registers, which only a constant can index.
    const Expr sum = is_for_gpu() ? select(exclusive, after(each.x), after(each.x + 1))
                                  : after(each.x + select(exclusive, 0, 1));
    out(column, Var()) = Halide::undef(word_type(dtype));
    out(column, row(each.x, each.y)) = encode(dtype, convert(sum, dtype));

    start_at_zero(x, begins, ends, carries, out);
    apply_schedule(schedules::ScanStages{running, out, column, each.x, each.y});
  }
};

/// Scans wide rows in the order of memory. The second part of the output is the running sums. All its rows
/// are the same memory, so the sums that a step reads are those that the step before it wrote.
class ScanWideBlocks : public ScanKernel<ScanWideBlocks> {
 public:
  using ScanKernel::ScanKernel;

  Output<Buffer<void, 2>> out{"out"};  // (column, row): result and running sum

  void configure() {
    configure_inputs();
    out.set_type({word_type(dtype), word_type(wide)});
  }

  void generate() {
    constexpr int max_rows = scan_block_rows(false);
    RDom r(0, max_rows, 0, begins.width(), "r");
    stop_at(r, r.x, length(r.y, max_rows));
    out(column, Var()) = {Halide::undef(word_type(dtype)), Halide::undef(word_type(wide))};
    Halide::FuncRef here = out(column, row(r.x, r.y));
    const Expr before = branch(r.x == 0, start(r.y), as_running(wide, here[1]));
    const Expr after = before + term(r.x, r.y);
    here = Tuple(encode(dtype, convert(select(exclusive, before, after), dtype)), encode(wide, after));

    auto buffers = Func(out).output_buffers();
    start_at_zero(x, begins, ends, carries, buffers[0]);
    buffers[1].dim(1).set_stride(0);
    apply_schedule(schedules::WideScanStages{x, out, column, r.x, r.y, exclusive, scan_granule});
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel totals{"block_totals"};
  Kernel column{.name = "block_totals_column", .arguments_of = "block_totals"};
  Kernel scan{"scan_blocks"};
  Kernel wide{.name = "scan_blocks_wide", .outputs = {"out", "sums"}};
  for (const DType dtype : decl::numbers) {
    totals.add_as<BlockTotals>({key_of(dtype)}, dtype, Vectors::along_rows);
    column.add_as<BlockTotals>({key_of(dtype)}, dtype, Vectors::down_a_column);
    scan.add<ScanBlocks>(dtype);
    wide.add<ScanWideBlocks>(dtype);
  }
  return {totals, column, scan, wide};
}

}  // namespace raglan::gen
