// Sequence maps: each output row follows from its position in its sequence, so the host needs no plan beyond
// the offsets.
#include "generators/kernels/row_moves/constants.h"
#include "generators/kernels/row_moves/variants.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/row_moves/stages.h"

namespace raglan {
inline namespace {  // `Kernel::add` finds `key_of` in the namespace of the enum.

gen::Key key_of(SequenceMap map) {
  return gen::enum_key("SequenceMap", {"reversed", "repeated", "numbered", "windows"}, map);
}

}  // namespace
}  // namespace raglan

namespace raglan::gen {
namespace {

using Halide::RDom;

template <class Self>
class SequenceMapKernel : public KernelGenerator<Self> {
 public:
  SequenceMapKernel(int element_size, SequenceMap map) : word(word_type(element_size)), map(map) {}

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
    switch (map) {
      case SequenceMap::reversed: return x(column, inside(x, 1, offsets(s) + (rows_left - 1)));
      case SequenceMap::repeated: return x(column, inside(x, 1, s));
      case SequenceMap::numbered: return Halide::cast(word, row - offsets(s));
      default:
        // The CPU reads a whole window as one row of `x`, which the host declares with overlapping rows.
        return select(column < rows_left,
                      this->is_for_gpu() ? x(0, inside(x, 1, row + min(column, rows_left - 1)))
                                         : x(column, inside(x, 1, row)),
                      Halide::cast(word, filler));
    }
  }

  const Halide::Type word;
  const SequenceMap map;
};

/// Writes rows `begin..end-1`, which the sequences in `offsets` cover.
class MapSequences : public SequenceMapKernel<MapSequences> {
 public:
  using SequenceMapKernel::SequenceMapKernel;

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
    apply_schedule(schedules::SequenceMapStages{out, column, r.x, r.y});
  }
};

/// A sequence map for rows of one element. It writes whole windows, and at least one for each sequence, so
/// that a short sequence takes no branch. Each sequence overwrites what the one before wrote past its end.
/// The host repairs the window after `end`, and any reversed window that would start before the first row of
/// `x`.
class MapSequencesColumn : public SequenceMapKernel<MapSequencesColumn> {
 public:
  using SequenceMapKernel::SequenceMapKernel;

  Input<int> begin{"begin"};
  Input<int> end{"end"};
  Output<Buffer<void, 2>> out{"out"};

  void generate() {
    const Var column("column");
    RDom r(0, sequence_map_window, 0, out.height(), offsets.dim(0).min(), offsets.width() - 1, "r");
    const Expr first = max(offsets(r.z), begin);
    stop_at(r, r.y, max(min(offsets(r.z + 1), end) - first - 1, 0) / sequence_map_window + 1);
    const Expr start = first + r.y * sequence_map_window;
    const Expr mirrored = inside(
        x, 1, max(offsets(r.z) + (offsets(r.z + 1) - start) - sequence_map_window, 0), sequence_map_window);
    out(column, Var()) = Halide::undef(word);
    out(0, inside(out, 1, start, sequence_map_window) + r.x) =
        map == SequenceMap::reversed ? x(0, mirrored + (sequence_map_window - 1 - r.x))
                                     : value(0, start + r.x, r.z);

    start_at_zero(x, out);
    x.dim(1).set_stride(1);
    out.dim(1).set_stride(1);
    apply_schedule(schedules::SequenceMapColumnStages{out, r.x});
  }
};

/// On a GPU, `sequence_ids` gives each row's sequence, so that every thread has the same amount of work.
class MapSequencesGpu : public SequenceMapKernel<MapSequencesGpu> {
 public:
  using SequenceMapKernel::SequenceMapKernel;

  Input<Buffer<int, 1>> sequence_ids{"sequence_ids"};
  Output<Buffer<void, 2>> out{"out"};

  void generate() {
    const Var column("column");
    const Var row("row");
    out(column, row) = value(column, row, inside(offsets, 0, sequence_ids(row), 2));

    start_at_zero(x, offsets, sequence_ids);
    out.dim(0).set_min(0);
    // For these maps `x` is a column. Saying so removes the vectorized program, which could never run.
    if (map == SequenceMap::windows || map == SequenceMap::numbered) x.dim(0).set_extent(1);
    apply_schedule(schedules::GatherRowsStages{out, x, column, row, out.width()});
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel rows{"map_sequences"};
  Kernel column{.name = "map_sequences_column", .arguments_of = "map_sequences"};
  Kernel by_owner{"map_sequences_gpu"};
  const auto add = [&](int size, SequenceMap map) {
    rows.add<MapSequences>(size, map);
    by_owner.add<MapSequencesGpu>(size, map);
    if (map != SequenceMap::windows) column.add<MapSequencesColumn>(size, map);
  };
  for (const int size : element_sizes) {
    for (const SequenceMap map : {SequenceMap::reversed, SequenceMap::repeated}) add(size, map);
  }
  for (const int size : {2, 4, 8}) add(size, SequenceMap::windows);
  add(8, SequenceMap::numbered);
  return {rows, column, by_owner};
}

}  // namespace raglan::gen
