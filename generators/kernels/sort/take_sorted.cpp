// Writes the result of a sort. It reads the values again, so that they keep their bits: the keys do not tell
// -0 from 0, or one NaN from another.
#include "generators/kernels/row_moves/ragged_kernel.h"

namespace raglan::gen {
namespace {

/// `offsets` are those of `out`, and `starts` has the first row of each sequence in `x` and in `order`.
class TakeSorted : public RaggedKernel<TakeSorted> {
 public:
  explicit TakeSorted(int element_size) : word_(word_type(element_size)) {}

  Input<Buffer<void, 1>> x{"x"};
  Input<Buffer<int, 1>> starts{"starts"};
  Input<Buffer<int, 1>> order{"order"};
  Output<Buffer<void, 1>> out{"out"};  // The value and its position.

  void configure() {
    x.set_type(word_);
    out.set_type({word_, UInt(64)});
  }

  void generate() {
    const Expr row = each_row();
    const Expr start = starts(inside(starts, 0, sequence_of(row)));
    const Expr position = order(inside(order, 0, start + (row - offsets(sequence_of(row)))));
    start_at_zero(x, starts);
    store(out, row, {x(inside(x, 0, start + position)), cast<std::uint64_t>(position)});
  }

 private:
  Halide::Type word_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel take{.name = "take_sorted", .outputs = {"values", "positions"}};
  for (const int size : {2, 4, 8}) take.add<TakeSorted>(size);
  return {take};
}

}  // namespace raglan::gen
