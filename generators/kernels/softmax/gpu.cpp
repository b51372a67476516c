// A softmax on a GPU. In the first kernel, thread groups find the maximum and the scale of each long
// sequence. The second kernel writes all the weights, and finds the totals of short sequences as it goes.
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/segment_reduce/gpu_constants.h"
#include "generators/kernels/segment_reduce/thread_groups.h"
#include "generators/kernels/softmax/math.h"
#include "generators/kernels/softmax/variants.h"
#include "generators/support/literal.h"

namespace raglan::gen {
namespace {

using Halide::Tuple;
using namespace softmax;

/// Merges two pairs of a maximum and a sum of exponentials. The sum with the lower maximum is rescaled to the
/// higher one.
Tuple join_totals(const Tuple& a, const Tuple& b) {
  const Tuple high = select(b[0] > a[0], b, a);
  const Tuple low = select(b[0] > a[0], a, b);
  return {high[0], high[1] + low[1] * (maths::scaled_decay(low[0] - high[0]) * max_scale(a[0].type()))};
}

template <class Self>
class SoftmaxKernel : public GroupKernel<Self> {
 public:
  explicit SoftmaxKernel(DType from) : from(from), type(compute_type(from)) {}

  Halide::GeneratorInput<Halide::Buffer<void, 2>> x{"x"};  // (column, row)

 protected:
  using Base = GroupKernel<Self>;
  using Base::column, Base::lane, Base::group;

  [[nodiscard]] Expr at(const auto& rows, const Expr& row) const {
    return decode(from, rows(column, inside(rows, 1, row)));
  }

  /// Returns the maximum of a thread's rows, and the sum of their exponentials.
  Tuple totals_of_own_rows(Base::Threads threads) {
    const Halide::Func row_max("row_max");
    this->reduce_own_rows(
        row_max, Tuple(initial_max(type)),
        [](const Tuple& a, const Tuple& b) { return Tuple(max_ignoring_nan(a[0], b[0])); },
        [&](const Expr& row) { return Tuple(max_ignoring_nan(initial_max(type), at(x, row))); }, threads);
    const Halide::Func sum("sum");
    this->reduce_own_rows(
        sum, Tuple(literal(type, 0)), [](const Tuple& a, const Tuple& b) { return Tuple(a[0] + b[0]); },
        [&](const Expr& row) {
          return Tuple(maths::scaled_decay(at(x, row) - row_max(column, lane, group)));
        },
        threads);
    return {row_max(column, lane, group), sum(column, lane, group)};
  }

  const DType from;
  const Halide::Type type;
};

/// `x` holds the input values, or the maxima of blocks. The second output is the sum for a block, and the
/// scale for a `whole` sequence.
class Totals : public SoftmaxKernel<Totals> {
 public:
  Totals(GroupInput input, DType from, DType to) : SoftmaxKernel(from), input_(input), to_(to) {}

  Input<Buffer<void, 2>> sums{"sums"};
  Input<bool> whole{"whole"};
  Output<Buffer<void, 2>> totals{"totals"};

  void configure() {
    x.set_type(word_type(from));
    sums.set_type(word_type(from));
    totals.set_type({word_type(to_), word_type(to_)});
  }

  void generate() {
    Func partial("partial");
    if (input_ == GroupInput::rows) {
      partial(column, lane, group) = totals_of_own_rows(Threads::all);
    } else {
      reduce_own_rows(partial, {initial_max(type), literal(type, 0)}, join_totals,
                      [&](const Expr& row) { return Tuple(at(x, row), at(sums, row)); });
    }
    const auto finish = [&](const Tuple& total, const Expr& /*length*/) {
      return Tuple(encode(to_, convert(total[0], to_)),
                   encode(to_, convert(select(whole, 1 / total[1], total[1]), to_)));
    };
    start_at_zero(x, sums);
    store(totals, partial, join_totals, finish, [&] {
      std::vector<Halide::OutputImageParam> tensors = Func(totals).output_buffers();
      tensors.insert(tensors.begin(), {ImageParam(x), ImageParam(input_ == GroupInput::rows ? x : sums)});
      return tensors;
    });
  }

 private:
  GroupInput input_;
  DType to_;
};

/// A segment's target is the row of `maxima` and `scales` for its sequence. Those buffers have at least one
/// row.
class Weights : public SoftmaxKernel<Weights> {
 public:
  Weights(SoftmaxMode mode, DType dtype) : SoftmaxKernel(dtype), mode_(mode) {}

  Input<Buffer<void, 2>> maxima{"maxima"};
  Input<Buffer<void, 2>> scales{"scales"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    x.set_type(word_type(from));
    maxima.set_type(word_type(compute_dtype(from)));
    scales.set_type(word_type(compute_dtype(from)));
    out.set_type(word_type(from));
  }

  void generate() {
    const ThreadWork work = work_of(lane, group);
    const auto found_before = [&](const auto& rows) {
      return decode(compute_dtype(from),
                    rows(column, inside(rows, 1, select(work.is_cooperative, work.target, 0))));
    };
    const Tuple own = totals_of_own_rows(Threads::short_sequences);
    Func totals("totals");
    totals(column, lane, group) = select(
        work.is_cooperative, Tuple(found_before(maxima), found_before(scales)), Tuple(own[0], 1 / own[1]));

    start_at_zero(x, maxima, scales);
    const auto weight_of = [&](const Expr& row, const Tuple& constants_of_row) {
      return encode(from, weight(mode_, at(x, row), constants_of_row[0], constants_of_row[1]));
    };
    write_rows(out, totals, weight_of, [&] {
      return std::vector<Halide::OutputImageParam>{ImageParam(x), ImageParam(maxima), ImageParam(scales),
                                                   Func(out).output_buffer()};
    });
  }

 private:
  SoftmaxMode mode_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel totals{.name = "softmax_totals_gpu", .outputs = {"maxima", "scales"}};
  Kernel weights{"softmax_weights_gpu"};
  for (const DType dtype : decl::floats) {
    for (const SoftmaxMode mode : {SoftmaxMode::softmax, SoftmaxMode::log_softmax}) {
      weights.add<Weights>(mode, dtype);
    }
    // The totals of blocks are stored in float64.
    totals.add<Totals>(GroupInput::rows, dtype, DType::float64);
    if (dtype != DType::float64) totals.add<Totals>(GroupInput::rows, dtype, DType::float32);
    if (dtype == compute_dtype(dtype)) totals.add<Totals>(GroupInput::blocks, DType::float64, dtype);
  }
  return {totals, weights};
}

}  // namespace raglan::gen
