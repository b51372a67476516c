// The kernels that move rows. Every operator that rearranges rows makes a plan on the host and then calls one
// of these. Buffers are (column, row).
#include "generators/kernels/row_moves/variants.h"
#include "generators/support/binary_search.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/row_moves/stages.h"

namespace raglan {
inline namespace {  // `Kernel::add` finds `key_of` in the namespace of the enum.

gen::Key key_of(StepMove move) { return gen::enum_key("StepMove", {"out_of_batch", "into_batch"}, move); }

gen::Key key_of(RowMap map) { return gen::enum_key("RowMap", {"by_runs", "by_steps", "sequence_ids"}, map); }

}  // namespace
}  // namespace raglan

namespace raglan::gen {
namespace {

using Halide::RDom;

/// Row `r` of `out` is row `indices(r)` of `x`, or all `filler` where that index is `absent`. With a third
/// dimension, that holds in each plane.
class GatherRows : public KernelGenerator<GatherRows> {
 public:
  GatherRows(int element_size, DType index, int rank = 2)
      : word_(word_type(element_size)), index_(index), rank_(rank) {}

  Input<Buffer<>> x{"x"};
  Input<Buffer<void, 1>> indices{"indices"};
  Input<int> absent{"absent"};  // A row of `x`, or -1.
  Input<std::uint64_t> filler{"filler"};
  Output<Buffer<>> out{"out"};

  void configure() {
    x.set_type(word_);
    indices.set_type(word_type(index_));
    out.set_type(word_);
    x.set_dimensions(rank_);
    out.set_dimensions(rank_);
  }

  void generate() {
    const Var column("column");
    const Var row("row");
    const Expr index = cast<int>(indices(row));
    std::vector<Var> to{column, row};
    to.resize(rank_);
    std::vector<Expr> from(to.begin(), to.end());
    from[1] = inside(x, 1, max(index, 0));
    out(to) = select(index == absent, cast(word_, filler), x(from));

    start_at_zero(x, indices, out);
    apply_schedule(schedules::GatherRowsStages{out, x, column, row, out.width()});
  }

 private:
  Halide::Type word_;
  DType index_;
  int rank_;
};

/// Moves time steps of some sequences out of a batch, or into it. Step `t` of sequence `k` is row
/// `starts(k) + t` of the batch and row `step_rows(t) + k` of the steps, if `k` is below `alive(t)`.
class MoveSteps : public KernelGenerator<MoveSteps> {
 public:
  MoveSteps(int element_size, StepMove move) : word_(word_type(element_size)), move_(move) {}

  Input<Buffer<void, 2>> x{"x"};
  Input<Buffer<int, 1>> starts{"starts"};
  Input<Buffer<int, 1>> step_rows{"step_rows"};
  Input<Buffer<int, 1>> alive{"alive"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    x.set_type(word_);
    out.set_type(word_);
  }

  void generate() {
    const Var column("column");
    RDom r(starts.dim(0).min(), starts.width(), alive.dim(0).min(), alive.width(), "r");
    const Halide::RVar k = r.x;
    const Halide::RVar t = r.y;
    stop_at(r, k, min(alive(t), starts.dim(0).max() + 1));
    Expr from = starts(k) + t;
    Expr to = step_rows(t) + k;
    if (move_ == StepMove::into_batch) std::swap(from, to);
    out(column, Var()) = Halide::undef(word_);
    out(column, inside(out, 1, to)) = x(column, inside(x, 1, from));

    start_at_zero(x, out);
    apply_schedule(schedules::MoveStepsStages{out, x, column, k, t});
  }

 private:
  Halide::Type word_;
  StepMove move_;
};

/// Copies runs of consecutive rows. Run `r` goes from row `sources(r)` to row `targets(r)`. If all the runs
/// were laid end to end, it would span `positions(r)..positions(r + 1)`, and only the part within
/// `begin..end` is copied.
///
/// A run is copied as one flat range of elements, so narrow rows cost no more than wide ones. To allow that,
/// column indices run on into the following rows, and the host declares the buffers to be as wide as the
/// longest range.
class CopyRuns : public KernelGenerator<CopyRuns> {
 public:
  explicit CopyRuns(int element_size) : word_(word_type(element_size)) {}

  Input<Buffer<void, 2>> x{"x"};
  Input<Buffer<int, 1>> sources{"sources"};
  Input<Buffer<int, 1>> targets{"targets"};
  Input<Buffer<int, 1>> positions{"positions"};
  Input<int> begin{"begin"};
  Input<int> end{"end"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    x.set_type(word_);
    out.set_type(word_);
  }

  void generate() {
    out(Var(), Var()) = Halide::undef(word_);
    schedules::WindowCopyStages stages{out, x};
    // Each run is copied by the widest window that fits it, and its last window overlaps the one before.
    Expr previous_window = out.width() + 1;
    for (const int bytes : {128, 16, word_.bytes()}) {
      const int window = bytes / word_.bytes();
      RDom r(0, window, 0, out.width(), 0, sources.width());
      const Expr skipped = max(begin - positions(r.z), 0);
      const Expr count = (min(positions(r.z + 1), end) - positions(r.z) - skipped) * x.dim(1).stride();
      const Expr fits = stages.lanes.empty() ? count >= window : count >= window && count < previous_window;
      stop_at(r, r.y, select(fits, (count - 1) / window + 1, 0));
      const Expr at = inside(out, 0, min(r.y * window, count - window), window) + r.x;
      out(at, inside(out, 1, targets(r.z) + skipped)) = x(at, inside(x, 1, sources(r.z) + skipped));
      if (stages.lanes.empty()) std::tie(stages.wide_window, stages.wide_run) = std::pair(r.y, r.z);
      stages.lanes.push_back(r.x);
      previous_window = window;
    }

    start_at_zero(x, sources, targets, positions, out);
    apply_schedule(stages);
  }

 private:
  Halide::Type word_;
};

/// Row `r` of `x` becomes row `indices(r)` of `out`. No index comes twice.
class ScatterRows : public KernelGenerator<ScatterRows> {
 public:
  explicit ScatterRows(int element_size) : word_(word_type(element_size)) {}

  Input<Buffer<void, 2>> x{"x"};
  Input<Buffer<int, 1>> indices{"indices"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    x.set_type(word_);
    out.set_type(word_);
  }

  void generate() {
    const Var column("column");
    const RDom row(0, indices.width(), "row");
    out(column, Var()) = Halide::undef(word_);
    out(column, inside(out, 1, indices(row))) = x(column, row);

    start_at_zero(x, indices, out);
    apply_schedule(schedules::ScatterRowsStages{out, x, column, row.x});
  }

 private:
  Halide::Type word_;
};

/// Finds each row's index in another tensor. A GPU moves runs and time steps with these indices, so that
/// every thread has the same amount of work.
///
/// `bounds` cuts the rows into groups, and `RowMap` says what each row maps to.
class LocateRows : public KernelGenerator<LocateRows> {
 public:
  explicit LocateRows(RowMap map) : map_(map) {}

  Input<Buffer<int, 1>> bounds{"bounds"};
  Input<Buffer<int, 1>> starts{"starts"};
  Output<Buffer<int, 1>> out{"out"};

  void generate() {
    const Var row("row");
    Halide::Func group("group");
    find_last_at_most(
        group, row, bounds.width() - 2, [&](const Expr& g) { return bounds(inside(bounds, 0, g)); }, row);

    const Expr g = inside(bounds, 0, group(row));
    const Expr i = row - bounds(g);
    out(row) = map_ == RowMap::by_runs    ? starts(inside(starts, 0, g)) + i
               : map_ == RowMap::by_steps ? starts(inside(starts, 0, i)) + g
                                          : g;
    start_at_zero(bounds, starts, out);
    apply_schedule(schedules::LocateRowsStages{group, out, row});
  }

 private:
  RowMap map_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel scatter{"scatter_rows"};
  Kernel locate{"locate_rows"};
  Kernel gather{"gather_rows"};
  Kernel planes{"gather_planes"};
  Kernel steps{"move_steps"};
  Kernel runs{"copy_runs"};
  for (const int size : element_sizes) {
    for (const DType index : {DType::int32, DType::int64}) {
      gather.add<GatherRows>(size, index);
      planes.add_as<GatherRows>({key_of(size), key_of(index)}, size, index, 3);
    }
    for (const StepMove move : {StepMove::out_of_batch, StepMove::into_batch}) {
      steps.add<MoveSteps>(size, move);
    }
    runs.add<CopyRuns>(size);
    scatter.add<ScatterRows>(size);
  }
  for (const RowMap map : {RowMap::by_runs, RowMap::by_steps, RowMap::sequence_ids}) {
    locate.add<LocateRows>(map);
  }
  return {gather, planes, steps, runs, scatter, locate};
}

}  // namespace raglan::gen
