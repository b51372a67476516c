// The base of kernels that reduce each row to a few constants, and then use those to transform the row's
// elements.
#pragma once

#include "generators/kernels/norm/constants.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/norm/stages.h"

namespace raglan::gen {

template <class Self>
class NormKernel : public KernelGenerator<Self> {
 public:
  explicit NormKernel(DType dtype) : dtype(dtype), type(compute_type(dtype)) {}

  Halide::GeneratorInput<Halide::Buffer<void, 2>> x{"x"};  // (column, row)
  Halide::GeneratorInput<double> epsilon{"epsilon"};

 protected:
  using Tuple = Halide::Tuple;

  /// Reduces each value of the tuple `term(column)` along `row` with `join`, starting from 0.
  Tuple along_row(const std::function<Tuple(const Expr& column)>& term,
                  const std::function<Expr(const Expr&, const Expr&)>& join = std::plus()) {
    const auto merge = [&](Tuple a, const Tuple& b) {
      for (std::size_t i = 0; i < a.size(); ++i) a[i] = join(a[i], b[i]);
      return a;
    };
    const Tuple zeros(std::vector<Expr>(term(0).size(), Expr(0.0)));
    // On a GPU the lanes cover the tail of the row too, with a mask. The CPU adds the tail one element at a
    // time.
    const bool on_gpu = this->is_for_gpu();
    const int lanes = on_gpu ? gpu_norm_lanes : norm_lanes;
    const Halide::RDom window = domain(0, on_gpu ? (x.width() - 1) / lanes + 1 : x.width() / lanes, "window");
    const Expr at = window * lanes + lane;
    schedules::RowSum& sum = sums_.emplace_back();
    sum.lanes(lane, row) = zeros;
    sum.lanes(lane, row) =
        merge(values_of(sum.lanes(lane, row)),
              on_gpu ? select(at < x.width(), term(min(at, x.width() - 1)), zeros) : term(at));

    const int ways = on_gpu ? 8 : 2;
    Halide::Func wider = sum.lanes;
    for (int count = lanes / ways; count >= 1; count /= ways) {
      Tuple joined = values_of(wider(lane, row));
      for (int way = 1; way < ways; ++way) joined = merge(joined, values_of(wider(lane + way * count, row)));
      wider = sum.folded.emplace_back("folded");
      wider(lane, row) = joined;
    }
    sum.total(row) = values_of(wider(0, row));
    if (!on_gpu) {
      const Halide::RDom rest = domain(x.width() / lanes * lanes, x.width() % lanes, "rest");
      sum.total(row) = merge(values_of(sum.total(row)), term(inside(x, 0, rest)));
    }
    return values_of(sum.total(row));
  }

  /// Returns a power of two to scale a float64 row by, so that its squares neither overflow nor underflow.
  Expr safe_scale(const std::function<Expr(const Expr& column)>& value) {
    const Expr row_max = along_row([&](const Expr& at) { return Tuple(abs(value(at))); },
                                   [](const Expr& a, const Expr& b) { return select(b > a, b, a); })[0];
    return select(row_max > Expr(0x1p400), Expr(0x1p-600), row_max < Expr(0x1p-400), Expr(0x1p600),
                  Expr(1.0));
  }

  schedules::NormStages stages_of(const Halide::Func& out) {
    start_at_zero(x, out.output_buffers()[0]);
    return {sums_, constants, out, column, lane, row, gpu_norm_lanes};
  }
  void schedule_rows(const Halide::Func& out) {
    schedules::NormStages stages = stages_of(out);
    if (dtype == DType::float32) stages.is_narrow = x.width() < norm_lanes / 2;
    this->apply_schedule(stages);
  }

  const DType dtype;
  const Halide::Type type;
  const Halide::Var column{"column"}, lane{"lane"}, row{"row"};
  Halide::Func constants{"constants"};
  /// If this is defined, `along_row` reads nothing in the rows where it is true.
  Expr is_row_skipped;

 private:
  Halide::RDom domain(const Expr& first, const Expr& count, const char* name) const {
    Halide::RDom r(first, count, name);
    if (is_row_skipped.defined()) stop_at(r, r, first + select(is_row_skipped, 0, count));
    return r;
  }

  std::vector<schedules::RowSum> sums_;
};

}  // namespace raglan::gen
