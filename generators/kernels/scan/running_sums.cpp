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

class ScanBlocks : public BlockKernel<ScanBlocks> {
 public:
  ScanBlocks(DType dtype, bool is_wide) : dtype_(dtype), is_wide_(is_wide) {}

  Input<Buffer<void, 2>> carries{"carries"};  // (column, block)
  Input<bool> has_carries{"has_carries"};
  Input<bool> exclusive{"exclusive"};
  Input<bool> reverse{"reverse"};
  Output<Buffer<void, 2>> out{"out"};  // (column, row)

  void configure() {
    x.set_type(word_type(dtype_));
    x.set_dimensions(2);
    carries.set_type(word_type(accumulator_dtype(dtype_)));
    out.set_type(word_type(dtype_));
  }

  void generate() {
    const int max_rows = scan_block_rows(is_for_gpu(), is_wide_);
    const auto row = [&](const Expr& steps, const Expr& index) {
      return inside(x, 1, select(reverse, ends(index) - 1, begins(index)) + select(reverse, -1, 1) * steps);
    };

    const Expr carry = as_running(accumulator_dtype(dtype_), carries(column, block));
    const Expr start = branch(has_carries, carry, cast(carry.type(), 0));
    const Expr inclusive = select(exclusive, 0, 1);
    const Var step("step");
    RDom r(0, max_rows, "r");
    RDom each(0, max_rows, 0, begins.width(), "each");
    Func running("running");
    if (is_for_gpu()) {
      // Each step has a thread, which repeats the additions before it. The loads are then coalesced.
      stop_at(r, r, min(step + inclusive, length(block, max_rows)));
      running(column, step, block) = start;
      running(column, step, block) += as_running(dtype_, x(column, row(r, block)));
      // Halide would trim the loop by a comparison of `int32`, and a grid must be rectangular.
      each.where(cast<std::int64_t>(each.x) < cast<std::int64_t>(length(each.y, max_rows)));
    } else {
      // `running` at a step is the sum of the rows before that step.
      stop_at(r, r, length(block, max_rows));
      running(column, step, block) = Halide::undef(carry.type());
      running(column, 0, block) = start;
      running(column, r + 1, block) =
          running(column, r, block) + as_running(dtype_, x(column, row(r, block)));
      stop_at(each, each.x, length(each.y, max_rows));
    }
    out(column, Var()) = Halide::undef(word_type(dtype_));
    out(column, row(each.x, each.y)) =
        encode(dtype_, convert(running(column, is_for_gpu() ? each.x : each.x + inclusive, each.y), dtype_));

    start_at_zero(x, begins, ends, carries, out);
    apply_schedule(schedules::ScanStages{x, running, out, column, each.x, each.y,
                                         is_wide_ ? std::vector{wide_band} : std::vector{8, 4, 1}});
  }

 private:
  DType dtype_;
  bool is_wide_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel totals{"block_totals"};
  Kernel column{.name = "block_totals_column", .arguments_of = "block_totals"};
  Kernel scan{"scan_blocks"};
  Kernel wide{.name = "scan_blocks_wide", .arguments_of = "scan_blocks"};
  for (const DType dtype : decl::numbers) {
    totals.add_as<BlockTotals>({key_of(dtype)}, dtype, Vectors::along_rows);
    column.add_as<BlockTotals>({key_of(dtype)}, dtype, Vectors::down_a_column);
    scan.add_as<ScanBlocks>({key_of(dtype)}, dtype, false);
    wide.add_as<ScanBlocks>({key_of(dtype)}, dtype, true);
  }
  return {totals, column, scan, wide};
}

}  // namespace raglan::gen
