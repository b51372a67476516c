// The loss of a linear-chain CRF by the forward algorithm, and its gradient by the same steps in reverse.
//
// `arrivals` holds the forward variables (log alpha): for each tag at each row, the log-sum-exp of the scores
// of the paths that arrive there, not counting that row's own score. These grow with the length, so they are
// in float64. Only their differences go into `exp`, in the compute type.
#include "generators/compiler/passes/aliases.h"
#include "generators/kernels/crf/constants.h"
#include "generators/support/kernel.h"
#include "generators/support/literal.h"
#include "generators/support/log_space.h"
#include "generators/support/storage.h"
#include "schedules/crf/stages.h"

namespace raglan::gen {
namespace {

using namespace crf;
using Halide::Func;
using Halide::RDom;
using Halide::Var;
using log_space::finite_or_zero;
using log_space::impossible;

template <class Self>
class CrfKernel : public KernelGenerator<Self> {
 public:
  explicit CrfKernel(DType dtype) : dtype(dtype), type(compute_type(dtype)) {}

  Halide::GeneratorInput<Halide::Buffer<void, 2>> x{"x"};  // (tag, row)
  Halide::GeneratorInput<Halide::Buffer<void, 2>> transition{"transition"};
  Halide::GeneratorInput<Halide::Buffer<double, 2>> arrivals{"arrivals"};
  Halide::GeneratorInput<Halide::Buffer<int, 1>> offsets{"offsets"};

 protected:
  void set_types(auto&... others) {
    x.set_type(word_type(dtype));
    transition.set_type(word_type(dtype));
    (others.set_type(word_type(dtype)), ...);
  }
  void finish(auto stages, auto&&... others) {
    start_at_zero(x, transition, arrivals, offsets, others...);
    this->apply_schedule(stages);
  }

  [[nodiscard]] Expr tags() const { return transition.height() - first_step_row; }
  [[nodiscard]] Expr first_row(const Expr& sequence) const { return offsets(inside(offsets, 0, sequence)); }
  [[nodiscard]] Expr wide(const auto& input, const Expr& tag, const Expr& row) const {
    return Halide::cast<double>(decode(dtype, input(tag, inside(input, 1, row))));
  }
  [[nodiscard]] Expr arrival(const Expr& tag, const Expr& row) const {
    return arrivals(tag, inside(arrivals, 1, row));
  }
  /// The score of the paths that leave `tag` at `row`.
  [[nodiscard]] Expr departure(const Expr& tag, const Expr& row) const {
    return arrival(tag, row) + wide(x, tag, row);
  }
  /// The share of `term` in a sum, both as logarithms.
  [[nodiscard]] Expr share(const Expr& term, const Expr& total) const {
    return maths::decay(Halide::cast(type, term - finite_or_zero(total)));
  }

  /// Returns the log-sum-exp of `term`, which is a function of `position` and of a reduction domain.
  Func log_sum_exp(const std::vector<Var>& position, const Expr& term) {
    Func peak("peak");
    peak(position) = impossible();
    peak(position) = select(term > peak(position), term, peak(position));
    Func shares("shares");
    shares(position) += share(term, peak(position));
    reductions.insert(reductions.end(), {peak, shares});
    Func total("total");
    total(position) = finite_or_zero(peak(position)) + Halide::cast<double>(maths::log(shares(position)));
    return total;
  }

  const DType dtype;
  const Halide::Type type;
  const Var tag{"tag"};
  std::vector<Func> reductions;
};

/// Fills in row `t` of each of the `sequences` from the row before it. `arrivals` is the same memory as
/// `out`.
class Step : public CrfKernel<Step> {
 public:
  using CrfKernel::CrfKernel;

  Input<Buffer<int, 1>> sequences{"sequences"};
  Input<int> t{"t"};
  Output<Buffer<double, 2>> out{"out"};

  void configure() { set_types(); }

  void generate() {
    const Var rank("rank");
    const RDom from(0, select(t == 0, 0, tags()), "from");
    const Expr before = first_row(sequences(rank)) + max(t - 1, 0);
    const Func arriving =
        log_sum_exp({tag, rank}, departure(from, before) + wide(transition, tag, first_step_row + from));

    const RDom each(0, sequences.width(), "each");
    out(tag, Var()) = Halide::undef<double>();
    out(tag, inside(out, 1, first_row(sequences(each)) + t)) =
        select(t == 0, wide(transition, tag, start_row), arriving(tag, each));
    finish(schedules::CrfStepStages{reductions, out, tag, each.x, granule}, sequences, out);
  }
};

/// Gives the loss of each sequence, and the log-sum-exp over all its paths. There must be at least one row.
class Losses : public CrfKernel<Losses> {
 public:
  using CrfKernel::CrfKernel;

  Input<Buffer<int, 2>> labels{"labels"};  // (0, row)
  Output<Buffer<void, 1>> out{"out"};

  void configure() {
    set_types();
    out.set_type({word_type(dtype), Float(64)});
  }

  void generate() {
    const Var sequence("sequence");
    const Expr begin = first_row(sequence);
    const Expr length = first_row(sequence + 1) - begin;
    const Expr last = max(begin + length - 1, 0);
    const RDom any(0, tags(), "any");
    const Expr all_paths =
        log_sum_exp({sequence}, departure(any, last) + wide(transition, any, end_row))(sequence);

    const auto label = [&](const Expr& row) { return inside(x, 0, labels(0, inside(labels, 1, row))); };
    RDom t(0, x.height(), "t");
    stop_at(t, t, length);
    const Expr row = begin + t;
    const Expr source = select(t == 0, start_row, first_step_row + label(max(row - 1, 0)));
    Func labelled("labelled");
    labelled(sequence) = wide(transition, label(last), end_row);
    labelled(sequence) += wide(x, label(row), row) + wide(transition, label(row), source);
    reductions.push_back(labelled);

    const Expr loss = select(length == 0, Expr(0.0), all_paths == impossible(), -impossible(),
                             all_paths - labelled(sequence));
    out(sequence) = {encode(dtype, cast(type, loss)), all_paths};
    finish(schedules::CrfSequenceStages{reductions, out, sequence}, labels);
  }
};

/// Computes the tags' marginals at row `length - 1 - t` of each of the `sequences`, from the next row's. The
/// tag-to-tag part of `transition` is passed transposed. `marginals` is the same memory as `out`.
class StepBack : public CrfKernel<StepBack> {
 public:
  using CrfKernel::CrfKernel;

  Input<Buffer<int, 1>> sequences{"sequences"};
  Input<int> t{"t"};
  Input<Buffer<double, 1>> all_paths{"all_paths"};
  Input<Buffer<void, 2>> marginals{"marginals"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() { set_types(marginals, out); }

  void generate() {
    const Var rank("rank");
    const auto row_of = [&](const Expr& at) { return first_row(sequences(at) + 1) - 1 - t; };
    // After the last row there is a single tag, the end, at which every path arrives.
    const Expr is_last = t == 0;
    const RDom to(0, select(is_last, 1, tags()), "to");
    const Expr next = row_of(rank) + min(t, 1);
    const Expr probability =
        branch(is_last, literal(type, 1), decode(dtype, marginals(to, inside(marginals, 1, next))));
    const Expr total = select(is_last, all_paths(inside(all_paths, 0, sequences(rank))), arrival(to, next));
    const Expr step = wide(transition, tag, select(is_last, end_row, first_step_row + to));

    // Dividing by the sum of the next row's probabilities keeps rounding errors from adding up.
    Func sums("sums");
    sums(tag, rank) = {literal(type, 0), literal(type, 0)};
    sums(tag, rank) = {sums(tag, rank)[0] + probability * share(departure(tag, row_of(rank)) + step, total),
                       sums(tag, rank)[1] + probability};
    const RDom each(0, sequences.width(), "each");
    out(tag, Var()) = Halide::undef(word_type(dtype));
    out(tag, inside(out, 1, row_of(each))) = encode(dtype, sums(tag, each)[0] / sums(tag, each)[1]);
    finish(schedules::CrfStepStages{{sums}, out, tag, each.x, granule}, sequences, all_paths, marginals, out);
  }
};

/// The gradient of a score is its marginal probability, minus 1 if the labelled path uses it.
template <class Self>
class GradientKernel : public CrfKernel<Self> {
 public:
  using CrfKernel<Self>::CrfKernel;

  Halide::GeneratorInput<Halide::Buffer<void, 2>> marginals{"marginals"};
  Halide::GeneratorInput<Halide::Buffer<int, 2>> labels{"labels"};        // (0, row)
  Halide::GeneratorInput<Halide::Buffer<int, 1>> sequences{"sequences"};  // The sequence of each row.
  Halide::GeneratorInput<Halide::Buffer<void, 1>> losses{"losses"};
  Halide::GeneratorInput<Halide::Buffer<void, 1>> loss_grads{"loss_grads"};

 protected:
  void set_gradient_types(auto&... others) { this->set_types(marginals, losses, loss_grads, others...); }
  [[nodiscard]] Expr label(const Expr& row) const { return labels(0, inside(labels, 1, row)); }
  [[nodiscard]] Expr marginal(const Expr& row) const {
    return decode(this->dtype, marginals(this->tag, inside(marginals, 1, row)));
  }
  [[nodiscard]] Expr sequence_of(const Expr& row) const { return sequences(inside(sequences, 0, row)); }

  /// A sequence whose labels are impossible has an infinite loss, and gets no gradient.
  [[nodiscard]] Expr gradient(const Expr& row, const Expr& probability, const Expr& is_labelled) const {
    const auto of_sequence = [&](const auto& input) {
      return decode(this->dtype, input(inside(input, 0, sequence_of(row))));
    };
    const Expr zero = literal(this->type, 0);
    return select(
        of_sequence(losses) == this->type.max(), zero,
        of_sequence(loss_grads) * (probability - select(is_labelled, literal(this->type, 1), zero)));
  }
};

class ScoresGradient : public GradientKernel<ScoresGradient> {
 public:
  using GradientKernel::GradientKernel;

  Output<Buffer<void, 2>> out{"out"};  // (tag, row), with no padding.

  void configure() { set_gradient_types(out); }

  void generate() {
    const Var row("row");
    out(tag, row) = encode(dtype, gradient(row, marginal(row), tag == label(row)));
    out.dim(0).set_min(0);
    finish(schedules::CrfRowStages{out, tag, row}, marginals, labels, sequences, losses, loss_grads);
  }
};

/// Sums the gradient of `transition` over each block of rows.
class TransitionGradient : public GradientKernel<TransitionGradient> {
 public:
  using GradientKernel::GradientKernel;

  Input<int> block_rows{"block_rows"};
  Output<Buffer<double, 3>> out{"out"};  // (tag, row of `transition`, block)

  void configure() { set_gradient_types(); }

  void generate() {
    const Var source("source");
    const Var block("block");
    RDom each(0, block_rows, "each");
    stop_at(each, each, clamp(x.height() - block * block_rows, 0, block_rows));
    const Expr row = block * block_rows + each;
    const Expr is_first = row == first_row(sequence_of(row));
    const Expr is_last = row + 1 == first_row(sequence_of(row) + 1);

    const Expr is_step = source >= first_step_row;
    const Expr from = inside(x, 0, max(source - first_step_row, 0));
    const Expr before = max(row - 1, 0);
    const Expr from_share = share(departure(from, before) + wide(transition, tag, source), arrival(tag, row));
    const Expr term = gradient(row, marginal(row) * select(is_step, from_share, literal(type, 1)),
                               tag == select(is_step && label(before) != from, -1, label(row)));
    const Expr applies = select(is_step, !is_first, source == start_row, is_first, is_last);
    Func sums("sums");
    sums(tag, source, block) += cast<double>(select(applies, term, literal(type, 0)));
    out(tag, source, block) = sums(tag, source, block);
    out.dim(0).set_min(0);
    finish(schedules::CrfBlockStages{sums, out, tag, granule}, marginals, labels, sequences, losses,
           loss_grads);
  }
};

template <class Generator>
Kernel in_both_precisions(Kernel kernel) {
  for (const DType dtype : {DType::float32, DType::float64}) kernel.add<Generator>(dtype);
  return kernel;
}

}  // namespace

std::vector<Kernel> kernels() {
  return {in_both_precisions<Step>({"crf_step"}),
          in_both_precisions<Losses>({.name = "crf_losses", .outputs = {"losses", "all_paths"}}),
          in_both_precisions<StepBack>({"crf_step_back"}),
          in_both_precisions<ScoresGradient>({"crf_scores_grad"}),
          in_both_precisions<TransitionGradient>({"crf_transition_grad"})};
}

}  // namespace raglan::gen
