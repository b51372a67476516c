#include "generators/ops/rearrange/sequence_mask.op.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/row_moves/stages.h"

namespace raglan::gen {
namespace {

class Mask : public KernelGenerator<Mask> {
 public:
  explicit Mask(int element_size) : word_(word_type(element_size)) {}

  Input<Buffer<int, 1>> lengths{"lengths"};
  Input<std::uint64_t> one{"one"};  // The number 1, as the dtype stores it.
  Output<Buffer<void, 2>> out{"out"};

  void configure() { out.set_type(word_); }

  void generate() {
    const Var column("column");
    const Var row("row");
    out(column, row) = select(column < lengths(row), cast(word_, one), cast(word_, 0));

    start_at_zero(lengths, out);
    apply_schedule(schedules::ComputedRowsStages{out, column});
  }

 private:
  Halide::Type word_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel mask{decl::sequence_mask.name};
  for (const int size : element_sizes) mask.add<Mask>(size);
  return {mask};
}

}  // namespace raglan::gen
