// A softmax on a GPU. Teams find each sequence's peak and scale, and the weights are then elementwise work.
#include "generators/sequence/sequence_softmax.op.h"
#include "generators/sequence/softmax_terms.h"
#include "generators/shared/teams.h"
#include "runtime/core/element.h"
#include "schedules/softmax/stages.h"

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

/// The second total is the sum for a block, and the scale for a whole sequence.
class Totals : public TeamKernel<Totals> {
 public:
  Totals(TeamInput input, DType from, DType to) : input_(input), from_(from), to_(to) {}

  Input<Buffer<void, 2>> x{"x"};  // (column, row): the values, or the peaks of blocks
  Input<Buffer<void, 2>> sums{"sums"};
  Input<bool> whole{"whole"};
  Output<Buffer<void, 2>> totals{"totals"};

  void configure() {
    x.set_type(word_type(from_));
    sums.set_type(word_type(from_));
    totals.set_type({word_type(to_), word_type(to_)});
  }

  void generate() {
    const auto finish = [&](const Tuple& total, const Expr& /*length*/) {
      return Tuple(encode(to_, convert(total[0], to_)),
                   encode(to_, convert(select(whole, 1 / total[1], total[1]), to_)));
    };
    start_at_zero(x, sums);
    store(totals, input_ == TeamInput::rows ? of_rows() : of_blocks(), join_totals, finish, [&] {
      std::vector<Halide::OutputImageParam> tensors = Func(totals).output_buffers();
      tensors.insert(tensors.begin(), {ImageParam(x), ImageParam(input_ == TeamInput::rows ? x : sums)});
      return tensors;
    });
  }

 private:
  [[nodiscard]] Expr at(const Input<Buffer<void, 2>>& rows, const Expr& row) const {
    return decode(from_, rows(column, inside(rows, 1, row)));
  }

  Func of_rows() {
    const Halide::Type type = compute_type(from_);
    const Func peak("peak");
    reduce_strand(
        peak, Tuple(lowest_peak(type)),
        [](const Tuple& a, const Tuple& b) { return Tuple(higher(a[0], b[0])); },
        [&](const Expr& row) { return Tuple(higher(lowest_peak(type), at(x, row))); });
    const Func sum("sum");
    reduce_strand(
        sum, Tuple(make_const(type, 0)), [](const Tuple& a, const Tuple& b) { return Tuple(a[0] + b[0]); },
        [&](const Expr& row) { return Tuple(maths::scaled_decay(at(x, row) - peak(column, member, team))); });
    Func both("both");
    both(column, member, team) = {peak(column, member, team), sum(column, member, team)};
    return both;
  }

  Func of_blocks() {
    const Halide::Type type = compute_type(from_);
    const Func both("both");
    reduce_strand(both, {lowest_peak(type), make_const(type, 0)}, join_totals,
                  [&](const Expr& row) { return Tuple(at(x, row), at(sums, row)); });
    return both;
  }

  TeamInput input_;
  DType from_, to_;
};

class Weights : public KernelGenerator<Weights> {
 public:
  explicit Weights(DType dtype) : dtype_(dtype) {}

  Input<Buffer<void, 2>> x{"x"};  // (column, row)
  Input<Buffer<int, 1>> sequences{"sequences"};
  Input<Buffer<void, 2>> peaks{"peaks"};  // (column, sequence)
  Input<Buffer<void, 2>> scales{"scales"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    x.set_type(word_type(dtype_));
    peaks.set_type(word_type(computed_in(dtype_)));
    scales.set_type(word_type(computed_in(dtype_)));
    out.set_type(word_type(dtype_));
  }

  void generate() {
    const Var column("column");
    const Var row("row");
    const auto total = [&](const auto& totals) {
      return decode(computed_in(dtype_), totals(column, inside(totals, 1, sequences(row))));
    };
    out(column, row) = encode(dtype_, weight(decode(dtype_, x(column, row)), total(peaks), total(scales)));

    start_at_zero(x, sequences, peaks, scales, out);
    apply_schedule(schedules::SoftmaxByRowStages{out, x, peaks, scales, column, row});
  }

 private:
  DType dtype_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel totals{"softmax_team_totals"};
  Kernel weights{"softmax_row_weights"};
  for (const DType dtype : decl::sequence_softmax.inputs[0].dtypes) {
    weights.add<Weights>(dtype);
    // The totals of blocks are kept in float64.
    totals.add<Totals>(TeamInput::rows, dtype, DType::float64);
    if (dtype != DType::float64) totals.add<Totals>(TeamInput::rows, dtype, DType::float32);
    if (dtype == computed_in(dtype)) totals.add<Totals>(TeamInput::blocks, DType::float64, dtype);
  }
  return {totals, weights};
}

}  // namespace raglan::gen
