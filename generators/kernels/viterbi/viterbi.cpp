// The Viterbi algorithm. For each tag at each row it stores the score
// of the best path that arrives there, not counting that row's own score, and the tag that the path comes
// from.
#include "generators/compiler/passes/aliases.h"
#include "generators/kernels/viterbi/constants.h"
#include "generators/ops/decoding/crf_decoding.op.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/viterbi/stages.h"

namespace raglan::gen {
namespace {

using Halide::RDom;

// The rows of `transition`.
constexpr int start_row = 0;
constexpr int end_row = 1;
constexpr int first_step_row = 2;

template <class Self>
class ViterbiKernel : public KernelGenerator<Self> {
 public:
  explicit ViterbiKernel(DType dtype)
      : dtype(dtype), wide(compute_dtype(dtype)), impossible(compute_type(dtype).min()) {}

  Halide::GeneratorInput<Halide::Buffer<void, 2>> x{"x"};  // (tag, row)
  // These two may be padded to more tags than `x` has. The scores of the padding are never read back.
  Halide::GeneratorInput<Halide::Buffer<void, 2>> transition{"transition"};
  Halide::GeneratorInput<Halide::Buffer<void, 2>> scores{"scores"};
  Halide::GeneratorInput<Halide::Buffer<int, 1>> starts{"starts"};

 protected:
  void configure_inputs() {
    x.set_type(word_type(dtype));
    transition.set_type(word_type(dtype));
    scores.set_type(word_type(wide));
  }

  [[nodiscard]] Expr score_with(const Expr& tag, const Expr& row) const {
    return decode(wide, scores(tag, inside(x, 1, row))) + decode(dtype, x(tag, inside(x, 1, row)));
  }
  [[nodiscard]] Expr cost(const Expr& tag, const Expr& row) const {
    return decode(dtype, transition(tag, row));
  }

  /// Defines `best` at `position`, which starts with `tag`, as the best way into that tag at step `t`.
  /// `before` is the score of the tag `from` at the step before. The three values are the score, the tag that
  /// it comes from, and the maximum of `before`.
  void find_best(const Halide::Func& best, const std::vector<Halide::Var>& position, const Expr& t,
                 const RDom& from, const Expr& before) const {
    const Halide::Var& tag = position[0];
    const Expr after = before + cost(tag, first_step_row + from);
    best(position) = {select(t == 0, cost(tag, start_row), impossible), Expr(0U), impossible};
    const Halide::Tuple so_far = best(position);
    best(position) = {select(after > so_far[0], after, so_far[0]),
                      select(after > so_far[0], Halide::cast<std::uint32_t>(from), so_far[1]),
                      select(before > so_far[2], before, so_far[2])};
  }

  /// The previous row's maximum is subtracted, so that the scores stay small however long the sequence is.
  void store(Halide::Func out, const Halide::Var& tag, const Expr& row, const Halide::Tuple& best) {
    out(tag, Halide::Var()) = {Halide::undef(word_type(wide)), Halide::undef<std::uint32_t>()};
    out(tag, inside(out.output_buffers()[0], 1, row)) = {
        encode(wide, best[0] - select(is_finite(best[2]), best[2], 0)), best[1]};
    start_at_zero(x, transition, scores, starts, out.output_buffers()[0]);
  }

  const DType dtype, wide;
  const Expr impossible;
};

/// Fills in row `t` of each sequence from the row before it. `scores` is the same memory as `out`.
class Step : public ViterbiKernel<Step> {
 public:
  using ViterbiKernel::ViterbiKernel;

  Input<int> t{"t"};
  Output<Buffer<void, 2>> out{"out"};  // (tag, row): score and source

  void configure() {
    configure_inputs();
    out.set_type({word_type(wide), UInt(32)});
  }

  void generate() {
    const Var tag("tag");
    const Var sequence("sequence");
    const RDom from(0, select(t == 0, 0, x.width()), "from");
    Func best("best");
    find_best(best, {tag, sequence}, t, from, score_with(from, starts(sequence) + max(t - 1, 0)));
    const RDom each(0, starts.width(), "each");
    store(out, tag, starts(each) + t, best(tag, each));
    apply_schedule(
        schedules::ViterbiStepStages{best, out, tag, each.x, tag_granule, dtype == DType::float32});
  }
};

/// Does the work of every `Step` in one launch on a GPU. `scores` is the same memory as `out`.
class AllSteps : public ViterbiKernel<AllSteps> {
 public:
  using ViterbiKernel::ViterbiKernel;

  Input<Buffer<int, 1>> lengths{"lengths"};
  Output<Buffer<void, 2>> out{"out"};  // (tag, row): score and source

  void configure() {
    configure_inputs();
    out.set_type({word_type(wide), UInt(32)});
  }

  void generate() {
    const Var tag("tag");
    const Var t("t");
    const Var sequence("sequence");
    Func before("before");
    before(tag, t, sequence) = score_with(tag, starts(sequence) + max(t - 1, 0));
    RDom from(0, x.width(), "from");
    stop_at(from, from, select(t == 0, 0, x.width()));
    Func best("best");
    find_best(best, {tag, t, sequence}, t, from, before(from, t, sequence));

    RDom each(0, x.height(), 0, starts.width(), "each");
    stop_at(each, each.x, lengths(each.y));
    store(out, tag, starts(each.y) + each.x, best(tag, each.x, each.y));
    start_at_zero(lengths);
    Func(out).output_buffers()[0].dim(0).set_extent(x.width());
    read_through_output(get_pipeline(), ImageParam(scores).name(), Func(out).output_buffers()[0]);
    apply_schedule(schedules::ViterbiAllStepsStages{before, best, out, tag, each.x, each.y});
  }
};

/// Backtracks through each sequence from its best last tag, and then compares the path with the labels, if
/// there are any.
class Trace : public ViterbiKernel<Trace> {
 public:
  using ViterbiKernel::ViterbiKernel;

  Input<Buffer<int, 1>> lengths{"lengths"};
  Input<Buffer<std::uint32_t, 2>> sources{"sources"};
  Input<Buffer<int, 2>> labels{"labels"};  // (0, row)
  Input<bool> labelled{"labelled"};
  Output<Buffer<std::uint64_t, 1>> path{"path"};

  void configure() { configure_inputs(); }

  void generate() {
    const Var sequence("sequence");
    const auto last_row = [&](const Expr& s) { return starts(s) + lengths(s) - 1; };
    const auto at = [&](const Expr& row) { return inside(path, 0, row); };

    const RDom tag(0, x.width(), "tag");
    const Expr total = score_with(tag, last_row(sequence)) + cost(tag, end_row);
    Func last("last");
    last(sequence) = {impossible, 0};
    last(sequence) = select(total > last(sequence)[0], Tuple(total, tag), Tuple(last(sequence)));

    const RDom each(0, starts.width(), "each");
    path(Var()) = Halide::undef<std::uint64_t>();
    path(at(last_row(each))) = cast<std::uint64_t>(last(each)[1]);

    RDom back(0, path.width(), 0, starts.width(), "back");
    stop_at(back, back.x, lengths(back.y) - 1);
    const Expr later = at(last_row(back.y) - back.x);
    path(at(later - 1)) = cast<std::uint64_t>(sources(inside(x, 0, cast<int>(path(later))), later));

    RDom compared(0, path.width(), 0, select(labelled, starts.width(), 0), "compared");
    stop_at(compared, compared.x, lengths(compared.y));
    const Expr row = at(starts(compared.y) + compared.x);
    path(row) = cast<std::uint64_t>(cast<int>(path(row)) == labels(0, row));

    start_at_zero(x, transition, scores, starts, lengths, sources, labels, path);
    apply_schedule(schedules::ViterbiTraceStages{last, path, {each.x, back.y, compared.y}});
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel step{.name = "viterbi_step", .outputs = {"new_scores", "sources"}};
  Kernel all_steps{.name = "viterbi_all_steps_gpu", .outputs = {"new_scores", "sources"}};
  Kernel trace{"viterbi_trace"};
  for (const DType dtype : decl::crf_decoding.inputs[0].dtypes) {
    step.add<Step>(dtype);
    all_steps.add<AllSteps>(dtype);
    trace.add<Trace>(dtype);
  }
  return {step, all_steps, trace};
}

}  // namespace raglan::gen
