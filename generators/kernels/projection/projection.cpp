#include "generators/kernels/projection/constants.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/projection/stages.h"

namespace raglan::gen {
namespace {

using Halide::Func;
using Halide::RDom;

/// Subtracts from each row of `x` its projection on each row of `basis`, which has at most `projection_block`
/// rows. The width is a multiple of `projection_lanes`, and `out` may be `x`.
class RemoveProjections : public KernelGenerator<RemoveProjections> {
 public:
  explicit RemoveProjections(DType dtype) : dtype_(dtype) {}

  Input<Buffer<void, 2>> basis{"basis"};  // (column, vector)
  Input<Buffer<void, 2>> x{"x"};          // (column, row)
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    basis.set_type(word_type(dtype_));
    x.set_type(word_type(dtype_));
    out.set_type(word_type(dtype_));
  }

  void generate() {
    const Var column("column");
    const Var vector("vector");
    const Var row("row");
    const RDom step(0, out.width() / projection_lanes, "step");
    const Expr at = step * projection_lanes + column;
    Func lanes("lanes");
    lanes(column, vector, row) += decode(dtype_, basis(at, vector)) * decode(dtype_, x(at, row));
    const RDom lane(0, projection_lanes, "lane");
    Func dot("dot");
    dot(vector, row) += lanes(lane, vector, row);

    const RDom each(0, basis.height(), "each");
    Func rest("rest");
    rest(column, row) = decode(dtype_, x(column, row));
    rest(column, row) -= dot(each, row) * decode(dtype_, basis(column, each));
    out(column, row) = encode(dtype_, rest(column, row));

    start_at_zero(basis, x, out);
    out.dim(0).set_extent(out.width() / projection_lanes * projection_lanes);
    apply_schedule(schedules::ProjectionStages{lanes, dot, rest, out, column, vector, row, projection_lanes,
                                               projection_block});
  }

 private:
  DType dtype_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel remove{"remove_projections"};
  remove.add<RemoveProjections>(DType::float64);
  return {remove};
}

}  // namespace raglan::gen
