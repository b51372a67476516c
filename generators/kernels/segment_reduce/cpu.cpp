// Reduces segments of consecutive rows to one row each. A segment is a whole sequence of at most `block_rows`
// rows, or one block of a longer sequence, whose results `FoldBlocks` then combines.
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/segment_reduce/block_constants.h"
#include "generators/kernels/segment_reduce/constants.h"
#include "generators/kernels/segment_reduce/reducer.h"
#include "generators/kernels/segment_reduce/variants.h"
#include "schedules/segment_reduce/stages.h"

namespace raglan::gen {
namespace {

using Halide::Func;
using Halide::RDom;
using Halide::Var;

/// The arguments that the kernels for wide, narrow and one-element rows share.
template <class Self>
class SegmentKernel : public KernelGenerator<Self> {
 public:
  SegmentKernel(Reduction reduction, DType from, DType to)
      : reduction(reduction), reducer(reduction), from(from), to(to) {}

  Halide::GeneratorInput<Halide::Buffer<void, 2>> x{"x"};  // (column, row)
  Halide::GeneratorInput<Halide::Buffer<int, 1>> begins{"begins"};
  Halide::GeneratorInput<Halide::Buffer<int, 1>> ends{"ends"};
  Halide::GeneratorInput<int> divisor{"divisor"};
  Halide::GeneratorInput<std::uint64_t> pad{"pad"};
  Halide::GeneratorOutput<Halide::Buffer<void, 2>> out{"out"};  // (column, segment): value and index

  void configure() {
    x.set_type(word_type(from));
    out.set_type({word_type(to), Halide::Int(32)});
  }

 protected:
  /// A sequence of more than one block is treated as empty here. `FoldBlocks` stores its result later.
  [[nodiscard]] Expr length() const {
    const Expr rows = ends(segment) - begins(segment);
    return select(rows > block_rows, 0, rows);
  }

  [[nodiscard]] Expr width() const { return Func(out).output_buffers()[0].width(); }

  [[nodiscard]] bool is_tuned() const { return from == DType::float32; }

  void store(const Halide::FuncRef& total) {
    out(column, segment) = reducer.finish(values_of(total), to, length(), divisor, pad);
    start_at_zero(begins, ends, Func(out).output_buffers()[0]);
    x.dim(0).set_min(0);
  }

  const Reduction reduction;
  const Reducer reducer;
  const DType from, to;
  const Var column{"column"}, segment{"segment"};
};

/// For wide rows, each column is reduced on its own, row after row. The host passes at most `panel_columns`
/// columns, and makes sure that a row can be read up to the next multiple of `column_granule`.
class ReduceWide : public SegmentKernel<ReduceWide> {
 public:
  using SegmentKernel::SegmentKernel;

  void generate() {
    RDom r(0, block_rows, "r");
    stop_at(r, r, length());
    const Expr row = inside(x, 1, begins(segment) + r);

    Func total("total");
    total(column, segment) = reducer.state(reducer.neutral(compute_type(from)), begins(segment));
    total(column, segment) =
        reducer.extend(values_of(total(column, segment)), reducer.state(decode(from, x(column, row)), row));
    store(total(column, segment));

    // With an exponential for each element, keeping the totals in L1 costs nothing extra, so that case is not
    // specialized.
    const bool is_light = reduction != Reduction::log_sum_exp;
    apply_schedule(schedules::ReduceWideStages{
        {x, total, out, column, segment, r.x, width(), column_granule, is_tuned() && is_light},
        panel_columns});
  }
};

/// Narrow rows are taken four at a time. The first four take no branch, because most segments of skewed data
/// end there. A vector may be wider than a row, so the host declares `x` to be wider than it is.
class ReduceNarrow : public SegmentKernel<ReduceNarrow> {
 public:
  using SegmentKernel::SegmentKernel;

  void generate() {
    const auto four_rows = [&](const Expr& number) {
      const auto one_row = [&](int index) {
        const Expr step = number * 4 + index;
        const Expr row = inside(x, 1, begins(segment) + step);
        // This is `step < length()`, in a form that compiles to comparisons of one broadcast with constants.
        const Expr is_inside = (column | (index * narrow_columns)) < (length() - number * 4) * narrow_columns;
        return reducer.state_if(is_inside, decode(from, x(column, row)), row);
      };
      return reducer.extend(reducer.extend(one_row(0), one_row(1)), reducer.extend(one_row(2), one_row(3)));
    };

    RDom later(1, block_rows / 4 - 1, "later");
    stop_at(later, later, (length() + 3) / 4);
    Func total("total");
    total(column, segment) = four_rows(0);
    total(column, segment) = reducer.extend(values_of(total(column, segment)), four_rows(later));
    store(total(column, segment));

    apply_schedule(schedules::ReduceNarrowStages{
        {x, total, out, column, segment, later.x, width(), column_granule, is_tuned()}, narrow_columns});
  }
};

/// Rows of one element: lane `l` takes rows `l`, `l + 8`, ... of the segment, and the lanes are then folded.
class ReduceColumn : public SegmentKernel<ReduceColumn> {
 public:
  using SegmentKernel::SegmentKernel;

  void generate() {
    const Var lane("lane");
    const Expr before_last = max(length() - 1, 0) / window_rows * window_rows;
    Func windows("windows");
    windows(segment) = {before_last / window_rows, begins(segment) + before_last, length() - before_last};
    const Expr last = inside(x, 1, windows(segment)[1], window_rows) + lane;
    RDom whole(0, block_rows / window_rows - 1, "whole");
    stop_at(whole, whole, windows(segment)[0]);
    const Expr row = inside(x, 1, begins(segment) + whole * window_rows, window_rows) + lane;

    // The last window is read first, so that the others need no mask. The host makes sure that the rows past
    // its end can be read.
    Func lanes("lanes");
    lanes(lane, segment) = reducer.state_if(lane < windows(segment)[2], decode(from, x(0, last)), last);
    lanes(lane, segment) =
        reducer.merge(values_of(lanes(lane, segment)), reducer.state(decode(from, x(0, row)), row));

    std::vector<Func> halvings;
    Func wider = lanes;
    for (int half = window_rows / 2; half > 0; half /= 2) {
      Func narrower("half");
      narrower(lane, segment) =
          reducer.merge(values_of(wider(2 * lane, segment)), values_of(wider(2 * lane + 1, segment)));
      halvings.push_back(wider = narrower);
    }
    store(wider(0, segment));

    x.dim(1).set_stride(1);
    for (auto& buffer : Func(out).output_buffers()) buffer.dim(1).set_stride(1);
    const bool specializes_sqrt = is_tuned() && reduction == Reduction::sum;
    apply_schedule(schedules::ReduceColumnStages{
        windows, lanes, halvings, out, lane, column, segment, is_tuned(),
        specializes_sqrt ? divisor == static_cast<int>(Divisor::root_of_length) : Expr()});
  }
};

/// Merges the partial results of long sequences. Sequence `s` has `lengths(s)` rows, and its blocks start at
/// `first_blocks(s)`. Its result goes to row `sequences(s)` of `out`.
class FoldBlocks : public KernelGenerator<FoldBlocks> {
 public:
  FoldBlocks(Reduction reduction, DType dtype)
      : reducer_(reduction),
        sums_(accumulates(reduction, dtype)),
        to_(dtype),
        from_(sums_ ? compute_dtype(dtype) : dtype) {}

  Input<Buffer<void, 2>> values{"values"};  // (column, block)
  Input<Buffer<int, 2>> indices{"indices"};
  Input<Buffer<int, 1>> first_blocks{"first_blocks"};
  Input<Buffer<int, 1>> lengths{"lengths"};
  Input<Buffer<int, 1>> sequences{"sequences"};
  Input<int> divisor{"divisor"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    values.set_type(word_type(from_));
    out.set_type({word_type(to_), Int(32)});
  }

  void generate() {
    const Var column("column");
    const Var sequence("sequence");
    const Halide::Type type = sums_ ? Float(64) : compute_type(from_);
    RDom r(0, values.height(), "r");
    r.where(r < (lengths(sequence) - 1) / block_rows + 1);
    const auto block = [&](const Expr& number) { return inside(values, 1, first_blocks(sequence) + number); };

    Func total("total");
    total(column, sequence) = reducer_.state(reducer_.neutral(type), indices(column, block(0)));
    const auto next =
        reducer_.state(cast(type, decode(from_, values(column, block(r)))), indices(column, block(r)));
    total(column, sequence) = reducer_.extend(values_of(total(column, sequence)), next);

    const RDom each(0, sequences.width(), "each");
    out(column, sequence) = {Halide::undef(word_type(to_)), Halide::undef<int>()};
    auto buffers = Func(out).output_buffers();
    out(column, inside(buffers[0], 1, sequences(each))) =
        reducer_.finish(values_of(total(column, each)), to_, lengths(each), divisor, 0);

    start_at_zero(values, indices, first_blocks, lengths, sequences, buffers[0]);
    apply_schedule(schedules::FoldBlocksStages{total, out, column, r.x, each.x});
  }

 private:
  Reducer reducer_;
  bool sums_;
  DType to_, from_;
};

std::vector<Kernel> kernels_for(const std::string& suffix, const std::vector<Reduction>& reductions,
                                const decl::DTypes& dtypes) {
  Kernel wide{.name = "reduce_wide" + suffix,
              .outputs = {"out", "out_indices"},
              .arguments_of = suffix.empty() ? "" : "reduce_wide"};
  Kernel narrow{
      .name = "reduce_narrow" + suffix, .outputs = {"out", "out_indices"}, .arguments_of = "reduce_wide"};
  Kernel column{
      .name = "reduce_column" + suffix, .outputs = {"out", "out_indices"}, .arguments_of = "reduce_wide"};
  Kernel fold{.name = "fold_blocks" + suffix,
              .outputs = {"out", "out_indices"},
              .arguments_of = suffix.empty() ? "" : "fold_blocks"};
  const auto add_segment_kernels = [&](Reduction reduction, DType from, DType to) {
    wide.add<ReduceWide>(reduction, from, to);
    narrow.add<ReduceNarrow>(reduction, from, to);
    column.add<ReduceColumn>(reduction, from, to);
  };
  for (const DType dtype : dtypes) {
    for (const Reduction reduction : reductions) {
      add_segment_kernels(reduction, dtype, dtype);
      fold.add<FoldBlocks>(reduction, dtype);
      // The partial sums of blocks stay in the compute type, so that they are rounded only once.
      if (accumulates(reduction, dtype) && compute_dtype(dtype) != dtype) {
        add_segment_kernels(reduction, dtype, compute_dtype(dtype));
      }
    }
  }
  return {wide, narrow, column, fold};
}

}  // namespace

// log_sum_exp has its own kernels, so that a program which only pools does not link them. Integers also have
// their own kernels, so that those can be built for fewer instruction sets.
std::vector<Kernel> kernels() {
  const std::vector pooling{Reduction::sum, Reduction::max, Reduction::min, Reduction::max_with_index};
  std::vector<Kernel> all = kernels_for("", pooling, decl::floats);
  std::ranges::copy(kernels_for("_exponentials", {Reduction::log_sum_exp}, decl::floats),
                    std::back_inserter(all));
  std::ranges::copy(kernels_for("_integers", pooling, decl::integers), std::back_inserter(all));
  return all;
}

}  // namespace raglan::gen
