// Levenshtein distances by Myers' bit-parallel algorithm, in Hyyrö's form for long patterns. Neighbouring
// cells of the table differ by -1, 0 or 1, so two words hold the differences down 32 rows of a column. The
// table's rows are the ids of `y`, and its columns are those of `x`. The words sweep across it, one strip of
// rows at a time.
#include "generators/ops/decoding/edit_distance.op.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/edit_distance/stages.h"

namespace raglan::gen {
namespace {

using Halide::Func;
using Halide::RDom;
using namespace Halide::ConciseCasts;

constexpr int strip_rows = 32;

Expr length_in(const auto& offsets, const Expr& pair) { return offsets(pair + 1) - offsets(pair); }

/// In Myers' terms, `rises` and `falls` are Pv and Mv, the vertical deltas of +1 and -1, and a step is a
/// horizontal delta. For each id of `x`, the kernel leaves the step in the table's last row.
class SweepStrips : public KernelGenerator<SweepStrips> {
 public:
  explicit SweepStrips(DType dtype) : word_(word_type(dtype)) {}

  Input<Buffer<void, 1>> x{"x"};
  Input<Buffer<void, 1>> y{"y"};
  Input<Buffer<int, 1>> x_offsets{"x_offsets"};
  Input<Buffer<int, 1>> y_offsets{"y_offsets"};
  Output<Buffer<void, 1>> out{"out"};  // The rows where a column rises, those where it falls, and the step.

  void configure() {
    x.set_type(word_);
    y.set_type(word_);
    out.set_type({UInt(32), UInt(32), Int(32)});
  }

  void generate() {
    const Var bit("bit");
    const Var column("column");
    const Var strip("strip");
    const Var pair("pair");
    const auto last_bit = [&](const Expr& s, const Expr& p) {
      return min(length_in(y_offsets, p) - 1 - s * strip_rows, strip_rows - 1);
    };
    Func ids("ids");
    ids(bit, strip, pair) =
        y(inside(y, 0, y_offsets(pair) + strip * strip_rows + min(bit, last_bit(strip, pair))));
    const RDom each_bit(0, strip_rows, "each_bit");
    Func matches("matches");
    matches(column, strip, pair) +=
        select(ids(each_bit, strip, pair) == x(inside(x, 0, x_offsets(pair) + column)),
               cast(word_, 1) << cast(word_, each_bit), cast(word_, 0));

    RDom r(0, x.width(), 0, y.width() / strip_rows + 1, 0, x_offsets.width() - 1, "r");
    stop_at(r, r.x, length_in(x_offsets, r.z));
    stop_at(r, r.y, (length_in(y_offsets, r.z) - 1) / strip_rows + 1);
    const Expr at = inside(x, 0, x_offsets(r.z) + r.x);
    out(Var()) = {Halide::undef<std::uint32_t>(), Halide::undef<std::uint32_t>(), Halide::undef<int>()};
    const Tuple left = out(inside(x, 0, x_offsets(r.z) + max(r.x - 1, 0)));
    // The table's first column and first row both count up from 0.
    const Expr rises = select(r.x == 0, UInt(32).max(), left[0]);
    const Expr falls = select(r.x == 0, u32(0), left[1]);
    const Expr step_above = select(r.y == 0, 1, Func(out)(at)[2]);

    const Expr equal = u32(matches(r.x, r.y, r.z));
    const Expr carried = equal | u32(step_above < 0);
    const Expr diagonal = (((carried & rises) + rises) ^ rises) | carried;
    const Expr steps_up = falls | ~(diagonal | rises);
    const Expr steps_down = rises & diagonal;
    const Expr bottom = u32(last_bit(r.y, r.z));
    const Expr up = (steps_up << 1) | u32(step_above > 0);
    const Expr down = (steps_down << 1) | u32(step_above < 0);
    out(at) = {down | ~(equal | falls | up), up & (equal | falls),
               i32((steps_up >> bottom) & 1) - i32((steps_down >> bottom) & 1)};

    start_at_zero(x, y, x_offsets, y_offsets, Func(out).output_buffers()[0]);
    apply_schedule(schedules::SweepStages{ids, matches, out, bit, each_bit.x, r.x, r.y, r.z});
  }

 private:
  Halide::Type word_;
};

/// Adds the steps along the table's last row.
class AddSteps : public KernelGenerator<AddSteps> {
 public:
  Input<Buffer<int, 1>> steps{"steps"};
  Input<Buffer<int, 1>> x_offsets{"x_offsets"};
  Input<Buffer<int, 1>> y_offsets{"y_offsets"};
  Input<bool> normalized{"normalized"};
  Output<Buffer<std::uint32_t, 1>> out{"out"};

  void generate() {
    const Var pair("pair");
    const Expr columns = length_in(x_offsets, pair);
    const Expr rows = length_in(y_offsets, pair);
    RDom r(0, steps.width(), "r");
    stop_at(r, r, select(rows == 0, 0, columns));
    Func distance("distance");
    distance(pair) = select(rows == 0, columns, rows);
    distance(pair) += steps(inside(steps, 0, x_offsets(pair) + r));
    out(pair) = encode(DType::float32, f32(distance(pair)) / f32(select(normalized, max(rows, 1), 1)));

    start_at_zero(steps, x_offsets, y_offsets, out);
    apply_schedule(schedules::AddStepsStages{distance, out, pair});
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel sweep{.name = "sweep_edit_table", .outputs = {"rises", "falls", "steps"}};
  for (const DType dtype : decl::integers) sweep.add<SweepStrips>(dtype);
  Kernel add{"add_edit_steps"};
  add.add<AddSteps>();
  return {sweep, add};
}

}  // namespace raglan::gen
