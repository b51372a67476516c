// The CTC loss by the forward algorithm, and its gradient by the same steps in reverse.
//
// A sequence with n labels has n + 1 pairs of states: pair j is the blank before label j, and that label. The
// last pair and the padding have no label, which a negative entry in `classes` marks. The pairs of all the
// sequences lie end to end, so a time step is one flat loop. Each sequence takes one more step after its last
// row, in which the blank of its last pair gathers all its paths.
#include "generators/kernels/ctc/constants.h"
#include "generators/support/kernel.h"
#include "generators/support/literal.h"
#include "generators/support/log_space.h"
#include "generators/support/storage.h"
#include "schedules/ctc/stages.h"

namespace raglan::gen {
namespace {

using Halide::Func;
using Halide::Var;
using log_space::impossible;

/// The inputs are indexed by pair, and may be read one pair beyond the output, which is indexed by (lane,
/// granule).
template <class Self>
class StepKernel : public KernelGenerator<Self> {
 public:
  explicit StepKernel(DType dtype) : dtype(dtype), type(compute_type(dtype)) {}

  Halide::GeneratorInput<Halide::Buffer<int, 1>> classes{"classes"};
  Halide::GeneratorInput<Halide::Buffer<int, 1>> lengths{
      "lengths"};  // For each granule, the rows of its sequence.
  Halide::GeneratorInput<int> t{"t"};

 protected:
  [[nodiscard]] Expr pair() const { return granule * ctc::granule + lane; }
  [[nodiscard]] Expr has_ended() const { return t == lengths(granule); }
  /// A path may skip the blank between two labels only if they differ.
  [[nodiscard]] Expr may_skip(const Expr& at) const { return classes(at) != classes(at - 1); }

  void schedule_step(const Func& out) {
    for (Halide::OutputImageParam& buffer : out.output_buffers()) buffer.dim(1).set_stride(ctc::granule);
    out.output_buffers()[0].dim(0).set_bounds(0, ctc::granule);
    this->apply_schedule(schedules::CtcStepStages{out, lane, granule});
  }

  const DType dtype;
  const Halide::Type type;
  const Var lane{"lane"}, granule{"granule"};
};

/// Computes the forward variable (log alpha) of each state at step `t`. For a backward pass it also stores
/// where the paths came from: the share of the blank among the paths that enter a pair, and the share that
/// stayed on its label.
class Step : public StepKernel<Step> {
 public:
  Step(DType dtype, bool stores_shares) : StepKernel(dtype), stores_shares_(stores_shares) {}

  Input<Buffer<void, 2>> log_probs{"log_probs"};   // (class, row)
  Input<Buffer<int, 1>> first_rows{"first_rows"};  // For each granule.
  Input<int> blank{"blank"};
  Input<Buffer<double, 1>> blanks{"blanks"};  // These two hold log alpha at step `t - 1`.
  Input<Buffer<double, 1>> labels{"labels"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    log_probs.set_type(word_type(dtype));
    out.set_type({Float(64), Float(64), word_type(dtype), word_type(dtype)});
  }

  void generate() {
    const Expr is_first = classes(pair() - 1) < 0;
    const Expr on_blank = select(t == 0, select(is_first, Expr(0.0), impossible()), blanks(pair()));
    const Expr on_label = select(t == 0, impossible(), labels(pair()));
    const Expr on_label_before =
        select(t == 0, impossible(), select(is_first, impossible(), labels(pair() - 1)));
    const log_space::Sum entering(on_blank, on_label_before, type);
    const log_space::Sum staying(on_label, select(may_skip(pair()), entering.total, on_blank), type);

    const Expr row = inside(log_probs, 1, min(first_rows(granule) + t, log_probs.height() - 1));
    const auto emitted = [&](const Expr& which) {
      return select(has_ended(), Expr(0.0),
                    cast<double>(decode(dtype, log_probs(inside(log_probs, 0, which), row))));
    };
    const auto if_stored = [&](const Expr& share) {
      return stores_shares_ ? encode(dtype, share) : Halide::undef(word_type(dtype));
    };
    out(lane, granule) = {
        entering.total + emitted(blank),
        select(classes(pair()) < 0, impossible(), staying.total + emitted(max(classes(pair()), 0))),
        if_stored(entering.share), if_stored(staying.share)};
    start_at_zero(log_probs);
    schedule_step(out);
  }

 private:
  bool stores_shares_;
};

/// Computes the probability that a path was in each state at step `t - 1`, given that it spells the labels.
/// Each state's probability at step `t` is divided among its sources by their shares, so none is lost to
/// rounding.
class StepBack : public StepKernel<StepBack> {
 public:
  using StepKernel::StepKernel;

  Input<Buffer<void, 1>> blank_shares{"blank_shares"};
  Input<Buffer<void, 1>> stay_shares{"stay_shares"};
  Input<Buffer<void, 1>> blanks{"blanks"};
  Input<Buffer<void, 1>> labels{"labels"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    for (auto* input : {&blank_shares, &stay_shares, &blanks, &labels}) input->set_type(word_type(dtype));
    out.set_type({word_type(dtype), word_type(dtype)});
  }

  void generate() {
    const Expr zero = literal(type, 0);
    const Expr one = literal(type, 1);
    const auto read = [&](const auto& input, const Expr& at) { return decode(dtype, input(at)); };
    const auto on_label = [&](const Expr& at) { return select(has_ended(), zero, read(labels, at)); };
    const auto stayed = [&](const Expr& at) { return on_label(at) * read(stay_shares, at); };
    const auto moved = [&](const Expr& at) { return on_label(at) - stayed(at); };
    const auto entered = [&](const Expr& at) {
      return select(has_ended(), select(classes(at) < 0, one, zero), read(blanks, at)) +
             select(may_skip(at), moved(at), zero);
    };
    const auto from_blank = [&](const Expr& at) { return entered(at) * read(blank_shares, at); };
    const Expr next = pair() + 1;
    out(lane, granule) = {encode(dtype, from_blank(pair()) + select(may_skip(pair()), zero, moved(pair()))),
                          encode(dtype, select(classes(pair()) < 0, zero,
                                               stayed(pair()) + (entered(next) - from_blank(next))))};
    schedule_step(out);
  }
};

/// Reads each sequence's loss from the blank of its last pair.
class Losses : public KernelGenerator<Losses> {
 public:
  explicit Losses(DType dtype) : dtype_(dtype) {}

  Input<Buffer<double, 1>> blanks{"blanks"};
  Input<Buffer<int, 1>> places{"places"};
  Output<Buffer<void, 1>> out{"out"};

  void configure() { out.set_type(word_type(dtype_)); }

  void generate() {
    const Var sequence("sequence");
    const Expr loss = Expr(0.0) - blanks(inside(blanks, 0, places(sequence)));
    out(sequence) = encode(dtype_, cast(compute_type(dtype_), loss));
    apply_schedule(schedules::CtcLossStages{out, sequence});
  }

 private:
  DType dtype_;
};

/// The gradient of a score is its softmax, less the probability that a path has its class at that row.
class ScoresGradient : public KernelGenerator<ScoresGradient> {
 public:
  explicit ScoresGradient(DType dtype) : dtype_(dtype) {}

  Input<Buffer<void, 2>> log_probs{"log_probs"};  // (class, row)
  Input<int> blank{"blank"};
  Input<Buffer<void, 1>> on_labels{"on_labels"};  // What `StepBack` gave for the labels, at every step.
  Input<Buffer<int, 1>> places{"places"};         // For each row, where its part of `on_labels` starts.
  Input<Buffer<int, 1>> sequences{"sequences"};   // The sequence of each row.
  Input<Buffer<int, 1>> labels{"labels"};
  Input<Buffer<int, 1>> label_offsets{"label_offsets"};
  Input<Buffer<void, 1>> losses{"losses"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    log_probs.set_type(word_type(dtype_));
    for (auto* input : {&on_labels, &losses}) input->set_type(word_type(dtype_));
    out.set_type(word_type(dtype_));
  }

  void generate() {
    const Var which("which");
    const Var row("row");
    const Halide::Type type = compute_type(dtype_);
    const auto at = [](const auto& input, const Expr& index) { return input(inside(input, 0, index)); };
    const Expr sequence = sequences(row);
    const Expr is_impossible = decode(dtype_, at(losses, sequence)) == type.max();

    // A path that is on no label is on a blank. So the blank starts with all the probability, and each label
    // takes its own from it.
    const Expr softmax = maths::decay(decode(dtype_, log_probs(which, row)));
    out(which, row) = encode(dtype_, select(is_impossible, literal(type, 0),
                                            select(which == blank, softmax - literal(type, 1), softmax)));
    const Expr first_label = at(label_offsets, sequence);
    for (const bool is_for_blank : {false, true}) {
      Halide::RDom j(0, labels.width(), "j");
      stop_at(j, j, select(is_impossible, 0, at(label_offsets, sequence + 1) - first_label));
      const Expr taken = decode(dtype_, at(on_labels, places(row) + j));
      const Expr target = inside(out, 0, is_for_blank ? Expr(blank) : Expr(at(labels, first_label + j)));
      out(target, row) = encode(dtype_, decode(dtype_, out(target, row)) + (is_for_blank ? taken : -taken));
    }
    out.dim(0).set_min(0);
    apply_schedule(schedules::CtcGradientStages{out, which, row});
  }

 private:
  DType dtype_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel step{.name = "ctc_step", .outputs = {"new_blanks", "new_labels", "blank_shares", "stay_shares"}};
  Kernel storing{.name = "ctc_step_with_shares", .outputs = step.outputs, .arguments_of = step.name};
  Kernel back{.name = "ctc_step_back", .outputs = {"old_blanks", "old_labels"}};
  Kernel losses{"ctc_losses"};
  Kernel gradient{"ctc_scores_grad"};
  for (const DType dtype : {DType::float32, DType::float64}) {
    step.add_as<Step>({key_of(dtype)}, dtype, false);
    storing.add_as<Step>({key_of(dtype)}, dtype, true);
    back.add<StepBack>(dtype);
    losses.add<Losses>(dtype);
    gradient.add<ScoresGradient>(dtype);
  }
  return {step, storing, back, losses, gradient};
}

}  // namespace raglan::gen
