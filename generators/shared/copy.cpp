// Copies, fills and broadcasts: each is the same kernel with other strides.
#include "generators/kernel/kernel.h"
#include "generators/numerics/storage.h"
#include "generators/shared/keys.h"
#include "schedules/copy/stages.h"

namespace raglan::gen {
namespace {

class Copy : public KernelGenerator<Copy> {
 public:
  Copy(int element_size, CopyWalk walk) : word_(word_type(element_size)), walk_(walk) {}

  Input<Buffer<void, 2>> x{"x"};  // (column, row)
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    x.set_type(word_);
    out.set_type(word_);
  }

  void generate() {
    const Var column("column");
    const Var row("row");
    out(column, row) = x(column, row);

    start_at_zero(x, out);
    x.dim(0).set_stride(Expr());
    if (walk_ == CopyWalk::transposing) {
      x.dim(1).set_stride(1);
      apply_schedule(schedules::TransposeStages{out, x, column, row, transposed_block});
      return;
    }
    out.dim(0).set_stride(Expr());
    apply_schedule(
        schedules::CopyStages{out, column, row, out.width(), x.dim(0).stride(), out.dim(0).stride()});
  }

 private:
  Halide::Type word_;
  CopyWalk walk_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel copy{"copy"};
  for (const int size : element_sizes) {
    for (const CopyWalk walk : {CopyWalk::along_rows, CopyWalk::transposing}) copy.add<Copy>(size, walk);
  }
  return {copy};
}

}  // namespace raglan::gen
