// Pooling on a GPU. The partial results of a long sequence's blocks form rows again, which the same kernel
// then reduces.
#include <limits>

#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/segment_reduce/gpu_constants.h"
#include "generators/kernels/segment_reduce/reducer.h"
#include "generators/kernels/segment_reduce/thread_groups.h"
#include "generators/kernels/segment_reduce/variants.h"

namespace raglan::gen {
namespace {

class SegmentReduceGpu : public GroupKernel<SegmentReduceGpu> {
 public:
  SegmentReduceGpu(Reduction reduction, GroupInput input, DType from, DType to)
      : reducer_(reduction), input_(input), from_(from), to_(to) {}

  Input<Buffer<void, 2>> x{"x"};             // (column, row)
  Input<Buffer<int, 2>> indices{"indices"};  // Where the blocks' maxima came from.
  Input<int> divisor{"divisor"};
  Input<std::uint64_t> pad{"pad"};
  Output<Buffer<void, 2>> out{"out"};  // Value and index.

  void configure() {
    x.set_type(word_type(from_));
    out.set_type({word_type(to_), Int(32)});
  }

  void generate() {
    const Merge merge = [this](const auto& a, const auto& b) { return reducer_.merge(a, b); };
    const Func partial("partial");
    reduce_own_rows(partial,
                    reducer_.state(reducer_.neutral(compute_type(from_)), std::numeric_limits<int>::max()),
                    merge, [&](const Expr& any_row) {
                      const Expr row = inside(x, 1, any_row);
                      return reducer_.state(decode(from_, x(column, row)),
                                            input_ == GroupInput::blocks ? indices(column, row) : row);
                    });

    start_at_zero(x, indices);
    const auto finish = [&](const Tuple& total, const Expr& length) {
      return reducer_.finish(total, to_, length, divisor, pad);
    };
    store(out, partial, merge, finish, [&] {
      std::vector<Halide::OutputImageParam> tensors{ImageParam(x), Func(out).output_buffers()[0]};
      if (reducer_.has_index()) tensors.push_back(Func(out).output_buffers()[1]);
      if (input_ == GroupInput::blocks) tensors.push_back(ImageParam(indices));
      return tensors;
    });
  }

 private:
  Reducer reducer_;
  GroupInput input_;
  DType from_, to_;
};

}  // namespace

// `max_with_index` and `log_sum_exp` carry a pair of values, and the other reductions a single one. They are
// separate kernels, so that the two compile in parallel.
std::vector<Kernel> kernels() {
  using enum Reduction;
  Kernel singles{.name = "segment_reduce_gpu", .outputs = {"out", "out_indices"}};
  Kernel pairs{.name = "segment_reduce_pairs_gpu", .outputs = singles.outputs, .arguments_of = singles.name};
  for (const DType dtype : decl::numbers) {
    for (const auto reduction : {sum, max, min}) {
      singles.add<SegmentReduceGpu>(reduction, GroupInput::rows, dtype, dtype);
    }
    // Only `max_with_index` needs to know that its input is partial results.
    pairs.add<SegmentReduceGpu>(max_with_index, GroupInput::rows, dtype, dtype);
    pairs.add<SegmentReduceGpu>(max_with_index, GroupInput::blocks, dtype, dtype);
    if (!is_float(dtype)) continue;
    pairs.add<SegmentReduceGpu>(log_sum_exp, GroupInput::rows, dtype, dtype);
    if (dtype == DType::float64) continue;
    // The partial sums of blocks are stored in float64.
    for (const auto& [from, to] : {std::pair(dtype, DType::float64), std::pair(DType::float64, dtype)}) {
      singles.add<SegmentReduceGpu>(sum, GroupInput::rows, from, to);
      pairs.add<SegmentReduceGpu>(log_sum_exp, GroupInput::rows, from, to);
    }
  }
  return {singles, pairs};
}

}  // namespace raglan::gen
