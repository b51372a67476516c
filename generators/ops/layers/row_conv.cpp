#include "generators/ops/layers/row_conv.op.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/row_conv/stages.h"

namespace raglan::gen {
namespace {

class RowConv : public KernelGenerator<RowConv> {
 public:
  explicit RowConv(DType dtype) : dtype_(dtype) {}

  Input<Buffer<void, 2>> x{"x"};                 // (column, row)
  Input<Buffer<void, 2>> filter{"filter"};       // (column, tap)
  Input<Buffer<int, 1>> rows_left{"rows_left"};  // How many rows of its sequence remain, from each row on.
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    x.set_type(word_type(dtype_));
    filter.set_type(word_type(dtype_));
    out.set_type(word_type(dtype_));
  }

  void generate() {
    const Var column("column");
    const Var row("row");
    RDom tap(0, filter.height(), "tap");
    stop_at(tap, tap.x, min(rows_left(row), filter.height()));
    Halide::Func sums("sums");
    sums(column, row) +=
        decode(dtype_, x(column, inside(x, 1, row + tap))) * decode(dtype_, filter(column, tap));
    out(column, row) = encode(dtype_, sums(column, row));

    start_at_zero(x, filter, rows_left, out);
    apply_schedule(schedules::RowConvStages{sums, out, column, row, dtype_ == DType::float32});
  }

 private:
  DType dtype_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel convolve{decl::row_conv.name};
  for (const DType dtype : decl::floats) convolve.add<RowConv>(dtype);
  return {convolve};
}

}  // namespace raglan::gen
