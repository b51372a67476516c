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

 protected:
  using Tuple = Halide::Tuple;

  using Term = std::function<Tuple(const Expr& column)>;
  using Join = std::function<Expr(const Expr&, const Expr&)>;

  /// Reduces each value of the tuple `term(column)` along `row` with `join`, starting from `neutral`.
  Tuple along_row(const Term& term, const Join& join = std::plus(), const Expr& neutral = Expr(0.0)) {
    const Monoid monoid{Tuple(std::vector<Expr>(term(0).size(), neutral)), join};
    schedules::RowSum& sum = sums_.emplace_back();
    this->is_for_gpu() ? reduce_in_threads(sum, term, monoid) : reduce_in_vectors(sum, term, monoid);
    return values_of(sum.total(row));
  }

  /// Returns a power of two to scale a float64 row by, so that its squares neither overflow nor underflow.
  Expr safe_scale(const std::function<Expr(const Expr& column)>& value) {
    const Expr row_max = along_row([&](const Expr& at) { return Tuple(abs(value(at))); },
                                   [](const Expr& a, const Expr& b) { return select(b > a, b, a); })[0];
    return select(row_max > Expr(0x1p400), Expr(0x1p-600), row_max < Expr(0x1p-400), Expr(0x1p600),
                  Expr(1.0));
  }

  /// Halide 21 lets allocations of different types overlap in a GPU's shared memory, where both the float64
  /// sums and the constants are held. So on a GPU a constant is rounded to the compute type, but stored as
  /// float64 too.
  [[nodiscard]] Expr as_constant(const Expr& value) const {
    return Halide::cast(this->is_for_gpu() ? Halide::Float(64) : type, Halide::cast(type, value));
  }

  /// `inputs` are the other inputs whose first dimension is the column.
  schedules::NormStages stages_of(const Halide::Func& out, auto&... inputs) {
    start_at_zero(x, out.output_buffers()[0], inputs...);
    std::vector<Halide::OutputImageParam> tensors = out.output_buffers();
    tensors.insert(tensors.end(), {Halide::ImageParam(x), Halide::ImageParam(inputs)...});
    return {sums_,
            constants,
            out,
            column,
            lane,
            row,
            {gpu_lanes(), gpu_norm_threads, gpu_norm_vector_size, tensors}};
  }
  void schedule_rows(const Halide::Func& out, auto&... inputs) {
    schedules::NormStages stages = stages_of(out, inputs...);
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
  struct Monoid {
    Tuple neutral;
    Join join;

    [[nodiscard]] Tuple merge(Tuple a, const Tuple& b) const {
      for (std::size_t i = 0; i < a.size(); ++i) a[i] = join(a[i], b[i]);
      return a;
    }
  };

  /// The CPU adds the tail of the row one element at a time.
  void reduce_in_vectors(schedules::RowSum& sum, const Term& term, const Monoid& monoid) {
    const Halide::RDom window = domain(0, x.width() / norm_lanes, "window");
    sum.lanes(lane, row) = monoid.neutral;
    sum.lanes(lane, row) = monoid.merge(values_of(sum.lanes(lane, row)), term(window * norm_lanes + lane));

    Halide::Func wider = sum.lanes;
    for (int count = norm_lanes / 2; count >= 1; count /= 2) {
      const Tuple joined = monoid.merge(values_of(wider(lane, row)), values_of(wider(lane + count, row)));
      wider = sum.folded.emplace_back("folded");
      wider(lane, row) = joined;
    }
    sum.total(row) = values_of(wider(0, row));
    const Halide::RDom rest = domain(x.width() / norm_lanes * norm_lanes, x.width() % norm_lanes, "rest");
    sum.total(row) = monoid.merge(values_of(sum.total(row)), term(inside(x, 0, rest)));
  }

  [[nodiscard]] Expr gpu_lanes() const {
    const Expr wanted = clamp((x.width() - 1) / (gpu_norm_vector_size * gpu_norm_vectors_per_thread) + 1,
                              gpu_norm_partial_sums, gpu_norm_threads);
    return clamp(1 << (32 - count_leading_zeros(Halide::cast<std::uint32_t>(wanted - 1))),
                 gpu_norm_partial_sums, gpu_norm_threads);
  }

  /// On a GPU, the tail of the row is masked.
  void reduce_in_threads(schedules::RowSum& sum, const Term& term, const Monoid& monoid) {
    const Halide::Var element("element");
    const Expr vectors = (x.width() - 1) / gpu_norm_vector_size + 1;
    const Halide::RDom window(0, gpu_norm_vectors_per_thread, 0,
                              (vectors - 1) / (gpu_norm_vectors_per_thread * gpu_lanes()) + 1, "window");
    const Expr vector = (window.y * gpu_norm_vectors_per_thread + window.x) * gpu_lanes() + lane;
    const Expr at = min(vector, vectors - 1) * gpu_norm_vector_size + element;
    const Expr is_whole = x.width() % gpu_norm_vector_size == 0;
    Halide::FuncRef own = sum.elements(element, lane, row);
    own = monoid.neutral;
    own = monoid.merge(values_of(own),
                       select(vector < vectors && (is_whole || at < x.width()),
                              term(select(is_whole, at, min(at, x.width() - 1))), monoid.neutral));

    const auto fold = [&](int count, const auto& part) {
      Tuple joined = values_of(part(0));
      for (int i = 1; i < count; ++i) joined = monoid.merge(joined, values_of(part(i)));
      return joined;
    };
    sum.lanes(lane, row) = fold(gpu_norm_vector_size, [&](int i) { return sum.elements(i, lane, row); });
    const Halide::RDom group(0, gpu_lanes() / gpu_norm_partial_sums, "group");
    const Halide::Func folded = sum.folded.emplace_back("folded");
    folded(lane, row) = monoid.neutral;
    folded(lane, row) = monoid.merge(values_of(folded(lane, row)),
                                     values_of(sum.lanes(group * gpu_norm_partial_sums + lane, row)));
    sum.total(row) = fold(gpu_norm_partial_sums, [&](int i) { return folded(i, row); });
  }

  Halide::RDom domain(const Expr& first, const Expr& count, const char* name) const {
    Halide::RDom r(first, count, name);
    if (is_row_skipped.defined()) stop_at(r, r, first + select(is_row_skipped, 0, count));
    return r;
  }

  std::vector<schedules::RowSum> sums_;
};

}  // namespace raglan::gen
