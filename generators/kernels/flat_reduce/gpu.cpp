// Reductions of a whole tensor on a GPU, in two steps. The first kernel gives a result for each flat block.
// The second is one block of threads, which merges those into an error flag or a scale factor. No number goes
// back to the host.
#include <cmath>
#include <limits>

#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/flat_reduce/constants.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/flat_reduce/stages.h"

namespace raglan::gen {
namespace {

using Halide::Func;
using Halide::Tuple;
using Halide::Var;
using namespace Halide::ConciseCasts;

struct Monoid {
  Tuple neutral;
  Tuple (*merge)(const Tuple&, const Tuple&);

  /// Merges `term(first)` to `term(first + count - 1)` as a balanced tree.
  [[nodiscard]] Tuple fold(int count, const std::function<Tuple(int)>& term, int first = 0) const {
    return count == 1 ? term(first)
                      : merge(fold(count / 2, term, first), fold(count / 2, term, first + count / 2));
  }
};

/// Splits `count` terms into blocks, and defines `out(block)` as `finish` applied to the merge of that
/// block's terms.
schedules::BlockReduceStages reduce_blocks(Func out, const Expr& count, const Expr& block_size,
                                           const Monoid& monoid, const std::function<Tuple(Expr)>& term,
                                           const std::function<Tuple(Tuple)>& finish = std::identity()) {
  constexpr int side = 16;
  static_assert(side * side == gpu_flat_lanes);
  const Var lane("lane");
  const Var block("block");
  const Halide::RDom quad(0, (min(count, block_size) - 1) / (4 * gpu_flat_lanes) + 1, "quad");
  const auto step = [&](int index) {
    const Expr i = block * block_size + (quad * 4 + index) * gpu_flat_lanes + lane;
    return select(i < count, term(min(i, count - 1)), monoid.neutral);
  };
  Func lanes("lanes");
  lanes(lane, block) = monoid.neutral;
  lanes(lane, block) = monoid.merge(values_of(lanes(lane, block)), monoid.fold(4, step));
  Func folded("folded");
  folded(lane, block) = monoid.fold(side, [&](int i) { return values_of(lanes(i * side + lane, block)); });
  out(block) = finish(monoid.fold(side, [&](int i) { return values_of(folded(i, block)); }));
  start_at_zero(out.output_buffers()[0]);
  return {lanes, folded, out, lane, block};
}

/// Of two pairs of a position and a value, keeps the one with the lower position.
Monoid earliest() {
  return {{Halide::Int(64).max(), i64(0)},
          [](const Tuple& a, const Tuple& b) { return select(b[0] < a[0], b, a); }};
}

/// Finds the first integer of each block that lies in `first..first + span`. The range wraps around past the
/// highest integer.
class FirstInRange : public KernelGenerator<FirstInRange> {
 public:
  explicit FirstInRange(DType dtype) : dtype_(dtype) {}

  Input<Buffer<void, 1>> x{"x"};
  Input<std::int64_t> position{"position"};  // The position of `x(0)` in the tensor.
  Input<std::uint64_t> first{"first"};
  Input<std::uint64_t> span{"span"};
  Output<Buffer<void, 1>> out{"out"};

  void configure() {
    x.set_type(word_type(dtype_));
    out.set_type({Int(64), Int(64)});
  }

  void generate() {
    start_at_zero(x);
    apply_schedule(reduce_blocks(out, x.width(), flat_block_elements, earliest(), [&](const Expr& i) {
      const Expr found = x(i) - cast(x.type(), first) <= cast(x.type(), span);
      return Tuple(select(found, position + i, earliest().neutral[0]), i64(decode(dtype_, x(i))));
    }));
  }

 private:
  DType dtype_;
};

/// Sets the call's error flag if any block found a bad index, and records the first one. Otherwise the
/// position is -1.
class ReportFirstBadIndex : public KernelGenerator<ReportFirstBadIndex> {
 public:
  Input<Buffer<std::int64_t, 1>> positions{"positions"};
  Input<Buffer<std::int64_t, 1>> values{"values"};
  Output<Buffer<void, 1>> out{"out"};  // The error flag, the position and the value.

  void configure() { out.set_type({Int(32), Int(64), Int(64)}); }

  void generate() {
    const auto report = [&](const Tuple& find) {
      const Expr found = find[0] != earliest().neutral[0];
      return Tuple(i32(found), select(found, find[0], -1), find[1]);
    };
    start_at_zero(positions, values);
    apply_schedule(reduce_blocks(
        out, positions.width(), positions.width(), earliest(),
        [&](const Expr& i) { return Tuple(positions(i), values(i)); }, report));
  }
};

/// The squares of float64 can overflow or underflow, so they are also summed at two other scales.
Monoid three_sums() {
  return {{f64(0), f64(0), f64(0)},
          [](const Tuple& a, const Tuple& b) { return Tuple(a[0] + b[0], a[1] + b[1], a[2] + b[2]); }};
}

class SquaresOfBlocks : public KernelGenerator<SquaresOfBlocks> {
 public:
  explicit SquaresOfBlocks(DType dtype) : dtype_(dtype) {}

  Input<Buffer<void, 1>> x{"x"};
  Output<Buffer<void, 1>> out{"out"};

  void configure() {
    x.set_type(word_type(dtype_));
    out.set_type({Float(64), Float(64), Float(64)});
  }

  void generate() {
    start_at_zero(x);
    apply_schedule(reduce_blocks(out, x.width(), flat_block_elements, three_sums(), [&](const Expr& i) {
      const Expr value = f64(decode(dtype_, x(i)));
      const auto square_at = [&](double scale) {
        return dtype_ == DType::float64 ? (value * Expr(scale)) * (value * Expr(scale)) : f64(0);
      };
      return Tuple(value * value, square_at(1 / squares_scale), square_at(squares_scale));
    }));
  }

 private:
  DType dtype_;
};

/// Computes the factor that `clip_by_norm` multiplies by. A factor that is too small for `dtype` is stored as
/// minus its square root.
class NormFactor : public KernelGenerator<NormFactor> {
 public:
  explicit NormFactor(DType dtype) : dtype_(dtype) {}

  Input<Buffer<double, 1>> plain{"plain"};
  Input<Buffer<double, 1>> shrunk{"shrunk"};
  Input<Buffer<double, 1>> grown{"grown"};
  Input<double> max_norm{"max_norm"};
  Output<Buffer<void, 1>> out{"out"};

  void configure() { out.set_type(word_type(dtype_)); }

  void generate() {
    start_at_zero(plain, shrunk, grown);
    apply_schedule(reduce_blocks(
        out, plain.width(), plain.width(), three_sums(),
        [&](const Expr& i) { return Tuple(plain(i), shrunk(i), grown(i)); },
        [&](const Tuple& sums) { return Tuple(encode(dtype_, convert(factor(sums), dtype_))); }));
  }

 private:
  [[nodiscard]] Expr factor(const Tuple& sums) const {
    const Expr overflowed = dtype_ == DType::float64 && sums[0] == Float(64).max();
    const Expr vanished = dtype_ == DType::float64 && sums[0] < Expr(tiny_squares);
    const Expr scale = select(overflowed, Expr(1 / squares_scale), vanished, Expr(squares_scale), f64(1));
    // The norm, multiplied by `scale`.
    const Expr norm = sqrt(select(overflowed, sums[1], vanished, sums[2], sums[0]));
    const Expr whole = select(vanished, max_norm * scale / norm, max_norm / norm * scale);
    const Expr root = sqrt(max_norm) / sqrt(norm) * sqrt(scale);
    return select(norm > max_norm * scale || is_nan(norm), select(whole < Expr(tiny_factor), 0 - root, whole),
                  f64(1));
  }

  DType dtype_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel find{.name = "first_in_range", .outputs = {"positions", "values"}};
  Kernel report{.name = "report_first_bad_index", .outputs = {"error_flag", "position", "value"}};
  Kernel squares{.name = "squares_of_blocks", .outputs = {"plain", "shrunk", "grown"}};
  Kernel factor{"norm_factor"};
  for (const DType dtype : decl::integers) find.add<FirstInRange>(dtype);
  report.add<ReportFirstBadIndex>();
  for (const DType dtype : decl::floats) squares.add<SquaresOfBlocks>(dtype);
  for (const DType dtype : {DType::float32, DType::float64}) factor.add<NormFactor>(dtype);
  return {find, report, squares, factor};
}

}  // namespace raglan::gen
