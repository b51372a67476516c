// Embedding bags on a GPU. The host cannot remove padding ids without waiting for the device, so each total
// carries the count of its real ids.
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/segment_reduce/gpu_constants.h"
#include "generators/kernels/segment_reduce/reducer.h"
#include "generators/kernels/segment_reduce/thread_groups.h"
#include "generators/kernels/segment_reduce/variants.h"

namespace raglan::gen {
namespace {

class ReduceBagsGpu : public GroupKernel<ReduceBagsGpu> {
 public:
  /// The partial results of blocks are stored in float64.
  ReduceBagsGpu(Reduction reduction, DType dtype, GroupInput input, GroupInput output)
      : reducer_(reduction),
        from_blocks_(input == GroupInput::blocks),
        to_blocks_(output == GroupInput::blocks),
        from_(from_blocks_ ? DType::float64 : dtype),
        to_(to_blocks_ ? DType::float64 : dtype) {}

  Input<Buffer<void, 2>> x{"x"};              // The table, or the blocks' totals.
  Input<Buffer<int, 2>> counts{"counts"};     // The blocks' counts.
  Input<Buffer<int, 2>> ids{"ids"};           // (0, row)
  Input<Buffer<void, 2>> weights{"weights"};  // (0, row)
  Input<bool> weighted{"weighted"};
  Input<int> padding{"padding"};
  Input<int> divisor{"divisor"};
  Input<std::uint64_t> pad{"pad"};
  Output<Buffer<void, 2>> out{"out"};  // Value and count.

  void configure() {
    x.set_type(word_type(from_));
    weights.set_type(word_type(from_));
    out.set_type({word_type(to_), Int(32)});
  }

  void generate() {
    const Tuple nothing(reducer_.neutral(compute_type(from_)), 0);
    const Merge merge = [this](const Tuple& a, const Tuple& b) {
      return Tuple(reducer_.merge(Tuple(a[0]), Tuple(b[0]))[0], a[1] + b[1]);
    };
    const auto block = [&](const Expr& row) {
      return Tuple(decode(from_, x(column, inside(x, 1, row))), counts(column, inside(x, 1, row)));
    };
    const auto looked_up = [&](const Expr& row) {
      const Expr id = ids(0, inside(ids, 1, row));
      const Expr weight = select(weighted, decode(from_, weights(0, inside(ids, 1, row))), 1);
      return select(id == padding, nothing, Tuple(decode(from_, x(column, inside(x, 1, id))) * weight, 1));
    };
    const Func partial("partial");
    reduce_own_rows(partial, nothing, merge,
                    [&](const Expr& row) { return from_blocks_ ? block(row) : looked_up(row); });

    start_at_zero(x, counts, ids, weights);
    const auto finish = [&](const Tuple& total, const Expr& /*length*/) {
      return to_blocks_ ? Tuple(encode(to_, convert(total[0], to_)), total[1])
                        : reducer_.finish(Tuple(total[0]), to_, total[1], divisor, pad);
    };
    store(out, partial, merge, finish, [&] {
      std::vector<Halide::OutputImageParam> tensors{ImageParam(x), Func(out).output_buffers()[0]};
      if (to_blocks_) tensors.push_back(Func(out).output_buffers()[1]);
      if (from_blocks_) tensors.push_back(ImageParam(counts));
      return tensors;
    });
  }

 private:
  Reducer reducer_;
  bool from_blocks_, to_blocks_;
  DType from_, to_;
};

}  // namespace

std::vector<Kernel> kernels() {
  using enum GroupInput;
  Kernel bags{.name = "reduce_bags_gpu", .outputs = {"out", "out_counts"}};
  for (const Reduction reduction : {Reduction::sum, Reduction::max}) {
    for (const DType dtype : decl::floats) {
      bags.add<ReduceBagsGpu>(reduction, dtype, rows, rows);
      bags.add<ReduceBagsGpu>(reduction, dtype, rows, blocks);
      bags.add<ReduceBagsGpu>(reduction, dtype, blocks, rows);
    }
    bags.add<ReduceBagsGpu>(reduction, DType::float64, blocks, blocks);
  }
  return {bags};
}

}  // namespace raglan::gen
