// A softmax on a GPU. Teams first find the peak and the scale of each long sequence. A second kernel writes
// all the weights, and finds a short sequence's totals as it goes.
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/segment_reduce/constants.h"
#include "generators/kernels/segment_reduce/thread_groups.h"
#include "generators/kernels/softmax/constants.h"
#include "generators/kernels/softmax/math.h"
#include "generators/support/literal.h"

namespace raglan::gen {
namespace {

using Halide::Tuple;
using namespace softmax;

/// Of two peaks, each with the sum of its terms. The lower one's sum is brought to the scale of the higher.
Tuple join_totals(const Tuple& a, const Tuple& b) {
  const Tuple high = select(b[0] > a[0], b, a);
  const Tuple low = select(b[0] > a[0], a, b);
  return {high[0], high[1] + low[1] * (maths::scaled_decay(low[0] - high[0]) * highest_scale(a[0].type()))};
}

template <class Self>
class SoftmaxKernel : public GroupKernel<Self> {
 public:
  explicit SoftmaxKernel(DType from) : from(from), type(compute_type(from)) {}

  Halide::GeneratorInput<Halide::Buffer<void, 2>> x{"x"};  // (column, row)

 protected:
  using Base = GroupKernel<Self>;
  using Base::column, Base::member, Base::team;

  [[nodiscard]] Expr at(const auto& rows, const Expr& row) const {
    return decode(from, rows(column, inside(rows, 1, row)));
  }

  /// The peak of a member's rows, and the sum of their terms.
  Tuple totals_of_strand(Base::Whose whose) {
    const Halide::Func peak("peak");
    this->reduce_strand(
        peak, Tuple(lowest_peak(type)),
        [](const Tuple& a, const Tuple& b) { return Tuple(higher(a[0], b[0])); },
        [&](const Expr& row) { return Tuple(higher(lowest_peak(type), at(x, row))); }, whose);
    const Halide::Func sum("sum");
    this->reduce_strand(
        sum, Tuple(literal(type, 0)), [](const Tuple& a, const Tuple& b) { return Tuple(a[0] + b[0]); },
        [&](const Expr& row) { return Tuple(maths::scaled_decay(at(x, row) - peak(column, member, team))); },
        whose);
    return {peak(column, member, team), sum(column, member, team)};
  }

  const DType from;
  const Halide::Type type;
};

/// `x` holds values, or the peaks of blocks. The second total is the sum for a block, and the scale for a
/// whole sequence.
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
    Func strand("strand");
    if (input_ == GroupInput::rows) {
      strand(column, member, team) = totals_of_strand(Whose::everyone);
    } else {
      reduce_strand(strand, {lowest_peak(type), literal(type, 0)}, join_totals,
                    [&](const Expr& row) { return Tuple(at(x, row), at(sums, row)); });
    }
    const auto finish = [&](const Tuple& total, const Expr& /*length*/) {
      return Tuple(encode(to_, convert(total[0], to_)),
                   encode(to_, convert(select(whole, 1 / total[1], total[1]), to_)));
    };
    start_at_zero(x, sums);
    store(totals, strand, join_totals, finish, [&] {
      std::vector<Halide::OutputImageParam> tensors = Func(totals).output_buffers();
      tensors.insert(tensors.begin(), {ImageParam(x), ImageParam(input_ == GroupInput::rows ? x : sums)});
      return tensors;
    });
  }

 private:
  GroupInput input_;
  DType to_;
};

/// A segment's target is the row of its sequence's totals. There is at least one such row.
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
    const Share mine = share_of(member, team);
    const auto found_before = [&](const auto& rows) {
      return decode(compute_dtype(from),
                    rows(column, inside(rows, 1, select(mine.together, mine.target, 0))));
    };
    const Tuple own = totals_of_strand(Whose::short_sequences);
    Func totals("totals");
    totals(column, member, team) =
        select(mine.together, Tuple(found_before(maxima), found_before(scales)), Tuple(own[0], 1 / own[1]));

    start_at_zero(x, maxima, scales);
    const auto weight_of = [&](const Expr& row, const Tuple& held) {
      return encode(from, weight(mode_, at(x, row), held[0], held[1]));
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
    // The totals of blocks are kept in float64.
    totals.add<Totals>(GroupInput::rows, dtype, DType::float64);
    if (dtype != DType::float64) totals.add<Totals>(GroupInput::rows, dtype, DType::float32);
    if (dtype == compute_dtype(dtype)) totals.add<Totals>(GroupInput::blocks, DType::float64, dtype);
  }
  return {totals, weights};
}

}  // namespace raglan::gen
