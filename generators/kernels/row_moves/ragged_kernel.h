// The base of kernels that do a little scalar work for each row, and need to know the row's sequence. The CPU
// loops over the sequences. On a GPU each row has a thread, which finds its sequence by binary search.
#pragma once

#include "generators/support/binary_search.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/row_moves/stages.h"

namespace raglan::gen {

template <class Self>
class RaggedKernel : public KernelGenerator<Self> {
 public:
  /// The kernel visits rows `begin..end-1`, and `offsets` has the sequences that they are in.
  Halide::GeneratorInput<Halide::Buffer<int, 1>> offsets{"offsets"};
  Halide::GeneratorInput<int> begin{"begin"};
  Halide::GeneratorInput<int> end{"end"};

 protected:
  /// Starts the loop over the rows, and returns its row.
  Expr each_row() {
    const Expr first = offsets.dim(0).min();
    if (this->is_for_gpu()) {
      const auto start_of = [&](const Expr& s) { return offsets(inside(offsets, 0, first + s)); };
      find_last_at_most(found_, any_row, offsets.width() - 2, start_of, any_row);
      loop_ = Halide::RDom(begin, end - begin, "each");
      return loop_.x;
    }
    loop_ = Halide::RDom(0, end - begin, first, offsets.width() - 1, "each");
    const Expr start = max(offsets(loop_.y), begin);
    stop_at(loop_, loop_.x, min(offsets(loop_.y + 1), end) - start);
    return start + loop_.x;
  }

  /// On the CPU, `row` must be the loop's. On a GPU it may also be `any_row`.
  [[nodiscard]] Expr sequence_of(const Expr& row) const {
    return this->is_for_gpu() ? inside(offsets, 0, offsets.dim(0).min() + found_(row), 2) : loop_.y;
  }

  void skip_rows_unless(const Expr& condition) { loop_.where(condition); }

  /// Stores `values` at `target` of `out`, and applies the schedule. `locals` are reductions that a GPU
  /// thread computes for its own row.
  void store(Halide::Func out, const Expr& target, const Halide::Tuple& values,
             std::vector<Halide::Func> locals = {}) {
    std::vector<Expr> nothing;
    for (const Expr& value : values.as_vector()) nothing.push_back(Halide::undef(value.type()));
    out(Halide::Var()) = Halide::Tuple(nothing);
    out(inside(out.output_buffers()[0], 0, target)) = values;
    locals.push_back(found_);
    start_at_zero(out.output_buffers()[0]);
    this->apply_schedule(schedules::RaggedRowsStages{out, loop_.x, locals});
  }

  const Halide::Var any_row{"any_row"};

 private:
  Halide::RDom loop_;
  Halide::Func found_{"found"};
};

}  // namespace raglan::gen
