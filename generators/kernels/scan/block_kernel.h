// The base of the scan kernels, which each work on a list of blocks of rows.
#pragma once

#include "generators/kernels/scan/constants.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/scan/stages.h"

namespace raglan::gen {

/// Whether a kernel's vectors lie along a row, or down a column of single elements.
enum class Vectors : std::uint8_t { along_rows, down_a_column };

template <class Self>
class BlockKernel : public KernelGenerator<Self> {
 public:
  Halide::GeneratorInput<Halide::Buffer<>> x{"x"};  // (column, row)
  Halide::GeneratorInput<Halide::Buffer<int, 1>> begins{"begins"};
  Halide::GeneratorInput<Halide::Buffer<int, 1>> ends{"ends"};

 protected:
  /// A block of more than `max_rows` rows is a long sequence, which other calls take. It is treated as empty.
  [[nodiscard]] Expr length(const Expr& index, int max_rows) const {
    const Expr rows = ends(index) - begins(index);
    return select(rows > max_rows, 0, rows);
  }

  /// A row of a block by its position. Past the block's end, it is any valid row.
  [[nodiscard]] Expr clamped_row(const Expr& position) const {
    return clamp(begins(block) + position, 0, x.height() - 1);
  }

  /// Returns the sums of `terms(row)` over a block's rows, and sets `sums` to the stage that adds them.
  std::vector<Expr> sum_rows(Vectors vectors, int max_rows,
                             const std::function<Halide::Tuple(const Expr& row)>& terms) {
    const int step = vectors == Vectors::down_a_column ? column_lanes : 1;
    const Expr rows = length(block, max_rows);
    Halide::RDom r(0, max_rows / step, "r");
    stop_at(r, r, rows / step);
    const Expr lane = step == 1 ? Expr(0) : column;
    const Halide::Tuple term = terms(inside(x, 1, begins(block) + r * step, step) + lane);

    // Lanes start with the rows that do not fill a vector, so that a short block takes no branch.
    const Expr rest = rows / step * step + lane;
    const Halide::Tuple last = terms(clamped_row(rest));
    std::vector<Expr> values(term.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Expr zero = Halide::cast(term[i].type(), 0);
      values[i] = step == 1 ? zero : select(rest < rows, last[i], zero);
    }
    sums(column, block) = Halide::Tuple(values);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = values_of(sums(column, block))[i] + term[i];
    sums(column, block) = Halide::Tuple(values);

    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = step == 1 ? values_of(sums(column, block))[i] : across_lanes(i, 0, step);
    }
    start_at_zero(x, begins, ends);
    if (step > 1) x.dim(1).set_stride(1);
    return values;
  }

  /// The column of `x` that `sum_rows` reads.
  [[nodiscard]] Expr column_for(Vectors vectors) const {
    return vectors == Vectors::down_a_column ? Expr(0) : column;
  }

  void schedule_sums(Vectors vectors, const Halide::Func& out) {
    const schedules::BlockSumStages stages{sums, out, column, block};
    start_at_zero(out.output_buffers()[0]);
    vectors == Vectors::down_a_column ? this->apply_schedule(schedules::ColumnSumStages{stages})
                                      : this->apply_schedule(stages);
  }

  const Halide::Var column{"column"}, block{"block"};
  Halide::Func sums{"sums"};

 private:
  [[nodiscard]] Expr across_lanes(std::size_t part, int first, int count) const {
    if (count == 1) return values_of(sums(first, block))[part];
    return across_lanes(part, first, count / 2) + across_lanes(part, first + count / 2, count / 2);
  }
};

}  // namespace raglan::gen
