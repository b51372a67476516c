// The steps of a variance. One pass sums a block's deviations from its first row, and their squares, in
// `float64`. This is the shifted-data algorithm: subtracting a sample removes a large common offset before
// squaring.
//
// The moments of a long sequence's blocks are merged in the same way. Each then stands for its count of rows.
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/scan/block_kernel.h"

namespace raglan::gen {
namespace {

Key key_of(BufferKind kind) { return enum_key("BufferKind", {"values", "moments"}, kind); }

/// A buffer of moments is (column, block, field).
class Moments : public BlockKernel<Moments> {
 public:
  Moments(BufferKind from, BufferKind to, DType dtype, Vectors vectors)
      : reads_moments_(from == BufferKind::moments),
        writes_moments_(to == BufferKind::moments),
        dtype_(dtype),
        vectors_(vectors) {}

  Input<double> ddof{"ddof"};
  Input<std::uint64_t> pad{"pad"};
  Output<Buffer<>> out{"out"};

  void configure() {
    x.set_type(word_type(reads_moments_ ? DType::float64 : dtype_));
    x.set_dimensions(reads_moments_ ? 3 : 2);
    out.set_type(word_type(writes_moments_ ? DType::float64 : dtype_));
    out.set_dimensions(writes_moments_ ? 3 : 2);
  }

  void generate() {
    const int max_rows = moments_block_rows(is_for_gpu());
    const auto field = [&](const Expr& row, int index) {
      return decode(DType::float64, x(column, row, index));
    };
    const auto value = [&](const Expr& row) {
      return reads_moments_ ? field(row, 1) : cast<double>(decode(dtype_, x(column_for(vectors_), row)));
    };
    const std::vector<Expr> totals = sum_rows(vectors_, max_rows, [&](const Expr& row) {
      const Expr deviation = value(row) - value(clamped_row(0));
      if (!reads_moments_) return Tuple(deviation, deviation * deviation);
      const Expr weighted = field(row, 0) * deviation;
      return Tuple(weighted, field(row, 2) + weighted * deviation, field(row, 0));
    });
    const Expr count = reads_moments_ ? totals[2] : cast<double>(length(block, max_rows));
    const Expr shift = totals[0] / count;
    // If only the squares overflow, the result is infinite, and not inf - inf.
    const Expr squares =
        select(is_inf(totals[1]) && is_finite(shift), totals[1], totals[1] - totals[0] * shift);

    if (writes_moments_) {
      const Var index("field");
      out(column, block, index) =
          encode(DType::float64, mux(index, {count, value(clamped_row(0)) + shift, squares}));
      out.dim(2).set_extent(moment_fields);
    } else {
      out(column, block) = select(count > ddof, encode(dtype_, convert(squares / (count - ddof), dtype_)),
                                  cast(word_type(dtype_), pad));
    }
    schedule_sums(vectors_, out);
  }

 private:
  bool reads_moments_, writes_moments_;
  DType dtype_;
  Vectors vectors_;
};

}  // namespace

std::vector<Kernel> kernels() {
  using enum BufferKind;
  Kernel rows{"block_moments"};
  Kernel column{.name = "block_moments_column", .arguments_of = "block_moments"};
  const auto add = [](Kernel& kernel, BufferKind from, BufferKind to, DType dtype, Vectors vectors) {
    kernel.add_as<Moments>({key_of(from), key_of(to), gen::key_of(dtype)}, from, to, dtype, vectors);
  };
  for (const DType dtype : decl::floats) {
    for (const BufferKind to : {values, moments}) {
      add(rows, values, to, dtype, Vectors::along_rows);
      add(column, values, to, dtype, Vectors::down_a_column);
    }
    add(rows, moments, values, dtype, Vectors::along_rows);
  }
  add(rows, moments, moments, DType::float64, Vectors::along_rows);
  return {rows, column};
}

}  // namespace raglan::gen
