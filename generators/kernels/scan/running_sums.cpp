// Running sums. A block of a long sequence starts from the sum of the blocks before it.
#include "generators/compiler/passes/aliases.h"
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/scan/block_kernel.h"
#include "generators/support/maths.h"

namespace raglan::gen {
namespace {

Expr as_running(DType dtype, const Expr& word) {
  return maths::wrapping(Halide::cast(compute_type(running_dtype(dtype)), decode(dtype, word)));
}

class BlockTotals : public BlockKernel<BlockTotals> {
 public:
  BlockTotals(DType dtype, Vectors vectors) : dtype_(dtype), vectors_(vectors) {}

  Output<Buffer<void, 2>> out{"out"};  // (column, block)

  void configure() {
    x.set_type(word_type(dtype_));
    x.set_dimensions(2);
    out.set_type(word_type(running_dtype(dtype_)));
  }

  void generate() {
    const std::vector<Expr> total = sum_rows(vectors_, scan_block_rows(is_for_gpu()), [&](const Expr& row) {
      return Tuple(as_running(dtype_, x(column_for(vectors_), row)));
    });
    out(column, block) = encode(running_dtype(dtype_), total[0]);
    schedule_sums(vectors_, out);
  }

 private:
  DType dtype_;
  Vectors vectors_;
};

class ScanBlocks : public BlockKernel<ScanBlocks> {
 public:
  explicit ScanBlocks(DType dtype) : dtype_(dtype) {}

  Input<Buffer<void, 2>> carries{"carries"};  // (column, block)
  Input<bool> has_carries{"has_carries"};
  Input<bool> exclusive{"exclusive"};
  Input<bool> reverse{"reverse"};
  Output<Buffer<void, 2>> out{"out"};  // (column, row)

  void configure() {
    x.set_type(word_type(dtype_));
    x.set_dimensions(2);
    carries.set_type(word_type(running_dtype(dtype_)));
    out.set_type(word_type(dtype_));
  }

  void generate() {
    const int most = scan_block_rows(is_for_gpu());
    const auto row = [&](const Expr& step, const Expr& index) {
      return inside(x, 1, select(reverse, ends(index) - 1, begins(index)) + select(reverse, -1, 1) * step);
    };
    // `running` at step `s` is the sum of the rows before that step.
    const Expr carry = as_running(running_dtype(dtype_), carries(column, block));
    RDom r(0, most, "r");
    stop_at(r, r, length(block, most));
    Func running("running");
    running(column, Var(), block) = Halide::undef(carry.type());
    running(column, 0, block) = branch(has_carries, carry, cast(carry.type(), 0));
    running(column, r + 1, block) = running(column, r, block) + as_running(dtype_, x(column, row(r, block)));

    RDom each(0, most, 0, begins.width(), "each");
    stop_at(each, each.x, length(each.y, most));
    out(column, Var()) = Halide::undef(word_type(dtype_));
    out(column, row(each.x, each.y)) =
        encode(dtype_, convert(running(column, each.x + select(exclusive, 0, 1), each.y), dtype_));

    start_at_zero(x, begins, ends, carries, out);
    apply_schedule(schedules::ScanStages{running, out, column, each.x, each.y});
  }

 private:
  DType dtype_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel totals{"block_totals"};
  Kernel column{.name = "block_totals_column", .arguments_of = "block_totals"};
  Kernel scan{"scan_blocks"};
  for (const DType dtype : decl::numbers) {
    totals.add_as<BlockTotals>({key_of(dtype)}, dtype, Vectors::along_rows);
    column.add_as<BlockTotals>({key_of(dtype)}, dtype, Vectors::down_a_column);
    scan.add<ScanBlocks>(dtype);
  }
  return {totals, column, scan};
}

}  // namespace raglan::gen
