// Rows that follow from their place in a sequence, so that the offsets are the whole plan.
#include "generators/kernel/kernel.h"
#include "generators/numerics/storage.h"
#include "generators/shared/keys.h"
#include "schedules/row_moves/stages.h"

namespace raglan::gen {
namespace {

using Halide::RDom;

template <class Self>
class SpreadKernel : public KernelGenerator<Self> {
 public:
  SpreadKernel(int element_size, Spread spread) : word(word_type(element_size)), spread(spread) {}

  Halide::GeneratorInput<Halide::Buffer<void, 2>> x{"x"};  // (column, row)
  Halide::GeneratorInput<Halide::Buffer<int, 1>> offsets{"offsets"};
  Halide::GeneratorInput<std::uint64_t> filler{"filler"};

  void configure() {
    x.set_type(word);
    static_cast<Self*>(this)->out.set_type(word);
  }

 protected:
  /// The element at `column` of `row`, which is in sequence `s`.
  [[nodiscard]] Expr value(const Expr& column, const Expr& row, const Expr& s) const {
    const Expr rows_left = offsets(s + 1) - row;
    switch (spread) {
      case Spread::reversed: return x(column, inside(x, 1, offsets(s) + (rows_left - 1)));
      case Spread::repeated: return x(column, inside(x, 1, s));
      case Spread::numbered: return Halide::cast(word, row - offsets(s));
      default:
        // The CPU reads whole windows, from rows that the host declares to overlap.
        return select(column < rows_left,
                      this->is_for_gpu() ? x(0, inside(x, 1, row + min(column, rows_left - 1)))
                                         : x(column, inside(x, 1, row)),
                      Halide::cast(word, filler));
    }
  }

  const Halide::Type word;
  const Spread spread;
};

/// Writes rows `begin..end-1`, which the sequences in `offsets` cover.
class SpreadRows : public SpreadKernel<SpreadRows> {
 public:
  using SpreadKernel::SpreadKernel;

  Input<int> begin{"begin"};
  Input<int> end{"end"};
  Output<Buffer<void, 2>> out{"out"};

  void generate() {
    const Var column("column");
    RDom r(0, out.height(), offsets.dim(0).min(), offsets.width() - 1, "r");
    const Expr first = max(offsets(r.y), begin);
    stop_at(r, r.x, min(offsets(r.y + 1), end) - first);
    out(column, Var()) = Halide::undef(word);
    out(column, inside(out, 1, first + r.x)) = value(column, first + r.x, r.y);

    start_at_zero(out);
    x.dim(0).set_min(0);
    apply_schedule(schedules::SpreadRowsStages{out, column, r.x, r.y});
  }
};

/// The same for rows of one element, in whole windows and at least one for each sequence, so that a short one
/// takes no branch. Each overwrites the excess of the one before. The host mends the window after `end`, and
/// any that is reversed from the first rows of `x`.
class SpreadColumn : public SpreadKernel<SpreadColumn> {
 public:
  using SpreadKernel::SpreadKernel;

  Input<int> begin{"begin"};
  Input<int> end{"end"};
  Output<Buffer<void, 2>> out{"out"};

  void generate() {
    const Var column("column");
    RDom r(0, spread_window, 0, out.height(), offsets.dim(0).min(), offsets.width() - 1, "r");
    const Expr first = max(offsets(r.z), begin);
    stop_at(r, r.y, max(min(offsets(r.z + 1), end) - first - 1, 0) / spread_window + 1);
    const Expr start = first + r.y * spread_window;
    const Expr mirrored =
        inside(x, 1, max(offsets(r.z) + (offsets(r.z + 1) - start) - spread_window, 0), spread_window);
    out(column, Var()) = Halide::undef(word);
    out(0, inside(out, 1, start, spread_window) + r.x) =
        spread == Spread::reversed ? x(0, mirrored + (spread_window - 1 - r.x)) : value(0, start + r.x, r.z);

    start_at_zero(x, out);
    x.dim(1).set_stride(1);
    out.dim(1).set_stride(1);
    apply_schedule(schedules::SpreadColumnStages{out, r.x});
  }
};

/// On a GPU each row is told its sequence, so that every thread has the same to do.
class SpreadByOwner : public SpreadKernel<SpreadByOwner> {
 public:
  using SpreadKernel::SpreadKernel;

  Input<Buffer<int, 1>> owners{"owners"};
  Output<Buffer<void, 2>> out{"out"};

  void generate() {
    const Var column("column");
    const Var row("row");
    out(column, row) = value(column, row, inside(offsets, 0, owners(row), 2));

    start_at_zero(x, offsets, owners);
    out.dim(0).set_min(0);
    apply_schedule(schedules::GatherRowsStages{out, x, column, row, out.width()});
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel rows{"spread_rows"};
  Kernel column{"spread_column"};
  Kernel by_owner{"spread_by_owner"};
  const auto add = [&](int size, Spread spread) {
    rows.add<SpreadRows>(size, spread);
    by_owner.add<SpreadByOwner>(size, spread);
    if (spread != Spread::windows) column.add<SpreadColumn>(size, spread);
  };
  for (const int size : element_sizes) {
    for (const Spread spread : {Spread::reversed, Spread::repeated}) add(size, spread);
  }
  for (const int size : {4, 8}) add(size, Spread::windows);
  add(8, Spread::numbered);
  return {rows, column, by_owner};
}

}  // namespace raglan::gen
