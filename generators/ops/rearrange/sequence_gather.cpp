#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/row_moves/ragged_kernel.h"

namespace raglan::gen {
namespace {

/// Turns positions in sequences into rows of the batch. A position outside its sequence gives -1 minus that
/// sequence's length. `offsets` are those of `index`, and `starts` those of the batch.
class LocatePositions : public RaggedKernel<LocatePositions> {
 public:
  explicit LocatePositions(DType dtype) : dtype_(dtype) {}

  Input<Buffer<void, 1>> index{"index"};
  Input<Buffer<int, 1>> starts{"starts"};
  Output<Buffer<int, 1>> out{"out"};

  void configure() { index.set_type(word_type(dtype_)); }

  void generate() {
    const Expr row = each_row();
    const Expr sequence = inside(starts, 0, sequence_of(row), 2);
    const Expr length = starts(sequence + 1) - starts(sequence);
    const Expr given = decode(dtype_, index(inside(index, 0, row)));
    const Expr position = cast(word_type(dtype_), given + select(given < 0, length, 0));
    start_at_zero(index, starts);
    store(out, row,
          Tuple(select(position < cast(position.type(), length), starts(sequence) + cast<int>(position),
                       -1 - length)));
  }

 private:
  DType dtype_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel locate{"locate_positions"};
  for (const DType dtype : decl::integers) locate.add<LocatePositions>(dtype);
  return {locate};
}

}  // namespace raglan::gen
