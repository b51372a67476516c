// Reductions of a whole tensor, one flat block at a time.
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/flat_reduce/constants.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/flat_reduce/stages.h"

namespace raglan::gen {
namespace {

using Halide::Func;
using Halide::RDom;

/// Defines `total()` as the sum of `term(0)` to `term(count - 1)`.
schedules::FlatReduceStages sum_in_lanes(Func total, const Expr& count,
                                         const std::function<Expr(Expr)>& term) {
  const Halide::Var lane("lane");
  const Expr vectors = count / flat_lanes;
  const RDom vector(0, vectors);
  Func lanes("lanes");
  lanes(lane) += term(vector * flat_lanes + lane);

  const RDom each_lane(0, flat_lanes);
  const RDom rest(vectors * flat_lanes, count % flat_lanes);
  total() = sum(lanes(each_lane)) + sum(term(rest));
  return {lanes, lane};
}

/// The sum of (x * scale)^2, in float64.
class SumOfSquares : public KernelGenerator<SumOfSquares> {
 public:
  explicit SumOfSquares(DType dtype) : dtype_(dtype) {}

  Input<Buffer<void, 1>> x{"x"};
  Input<double> scale{"scale"};  // Used only for float64, since no other dtype's squares can leave the range.
  Output<Buffer<double, 0>> out{"out"};

  void configure() { x.set_type(word_type(dtype_)); }

  void generate() {
    start_at_zero(x);
    apply_schedule(sum_in_lanes(out, x.width(), [&](const Expr& i) {
      const Expr value = cast<double>(decode(dtype_, x(inside(x, 0, i))));
      const Expr scaled = dtype_ == DType::float64 ? value * scale : value;
      return scaled * scaled;
    }));
  }

 private:
  DType dtype_;
};

/// Counts the integers in `first..first + span`. The range wraps around past the highest integer, so the same
/// kernel can count those outside an interval.
class CountInRange : public KernelGenerator<CountInRange> {
 public:
  explicit CountInRange(DType dtype) : word_(word_type(dtype)) {}

  Input<Buffer<void, 1>> x{"x"};
  Input<std::uint64_t> first{"first"};
  Input<std::uint64_t> span{"span"};
  Output<Buffer<int, 0>> out{"out"};

  void configure() { x.set_type(word_); }

  void generate() {
    start_at_zero(x);
    Func count("count");
    const auto stages = sum_in_lanes(count, x.width(), [&](const Expr& i) {
      return cast(word_, x(inside(x, 0, i)) - cast(word_, first) <= cast(word_, span));
    });
    out() = cast<int>(count());
    apply_schedule(stages);
  }

 private:
  Halide::Type word_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel squares{"sum_of_squares"};
  Kernel count{"count_in_range"};
  for (const DType dtype : decl::floats) squares.add<SumOfSquares>(dtype);
  for (const DType dtype : decl::integers) count.add<CountInRange>(dtype);
  return {squares, count};
}

}  // namespace raglan::gen
