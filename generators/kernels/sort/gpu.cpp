// A stable merge sort of each sequence on a GPU. In every pass a row's thread counts the keys that come
// before its own, and stores its key there, so the threads never wait for each other.
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/row_moves/ragged_kernel.h"
#include "generators/kernels/sort/constants.h"

namespace raglan::gen {
namespace {

using Halide::Func;
using Halide::RDom;

template <class Self>
class SortKernel : public RaggedKernel<Self> {
 public:
  explicit SortKernel(DType dtype) : dtype_(dtype) {}

  Halide::GeneratorInput<Halide::Buffer<void, 1>> keys{"keys"};

  void configure() {
    keys.set_type(word_type(dtype_));
    static_cast<Self*>(this)->out.set_type({word_type(dtype_), Halide::Int(32)});
  }

 protected:
  [[nodiscard]] Expr word_at(const Expr& row) const { return keys(inside(keys, 0, row)); }
  [[nodiscard]] Expr comes_before(const Expr& row, const Expr& other) const {
    const Expr key = decode(dtype_, word_at(row));
    const Expr other_key = decode(dtype_, word_at(other));
    return key < other_key || (key == other_key && row < other);
  }
  [[nodiscard]] Expr position_of(const Expr& row) const {
    return row - this->offsets(this->sequence_of(row));
  }
  [[nodiscard]] Expr length_at(const Expr& row) const {
    return this->offsets(this->sequence_of(row) + 1) - this->offsets(this->sequence_of(row));
  }

 private:
  DType dtype_;
};

/// Sorts each run of 2^`first_run_bits` rows of a sequence.
class SortRuns : public SortKernel<SortRuns> {
 public:
  using SortKernel::SortKernel;

  Output<Buffer<void, 1>> out{"out"};  // The key, and its position in the sequence.

  void generate() {
    constexpr int run_rows = 1 << first_run_bits;
    const Expr row = each_row();
    const auto run_start = [&](const Expr& r) { return r - position_of(r) % run_rows; };
    RDom other(0, run_rows, "other");
    stop_at(other, other, min(length_at(any_row) - position_of(any_row) / run_rows * run_rows, run_rows));
    Func rank("rank");
    rank(any_row) += cast<int>(comes_before(run_start(any_row) + other, any_row));

    start_at_zero(keys);
    store(out, run_start(row) + rank(row), {word_at(row), position_of(row)}, {rank});
  }
};

/// Merges pairs of sorted runs of 2^`run_bits` rows. Only the first `limit` rows of a run are read, and only
/// that many of the result are valid.
class MergeRuns : public SortKernel<MergeRuns> {
 public:
  using SortKernel::SortKernel;

  Input<Buffer<int, 1>> positions{"positions"};
  Input<std::uint32_t> run_bits{"run_bits"};
  Input<int> limit{"limit"};
  Output<Buffer<void, 1>> out{"out"};  // The key and its position.

  void generate() {
    const Expr row = each_row();
    const Expr run_rows = 1 << run_bits;
    const auto in_run = [&](const Expr& r) { return position_of(r) & (run_rows - 1); };
    const Expr other_start = (position_of(any_row) - in_run(any_row)) ^ run_rows;
    const Expr other_rows = min(length_at(any_row) - other_start, run_rows, limit);

    const RDom step(0, cast<int>(run_bits) + 1, "step");
    Func before("before");
    before(any_row) = 0;
    const Expr probe = before(any_row) + (run_rows >> cast<std::uint32_t>(step));
    const Expr probed =
        select(probe <= other_rows, any_row - position_of(any_row) + other_start + probe - 1, any_row);
    before(any_row) = select(comes_before(probed, any_row), probe, before(any_row));

    skip_rows_unless(in_run(row) < limit);
    start_at_zero(keys, positions);
    store(out, row - (position_of(row) & run_rows) + before(row),
          {word_at(row), positions(inside(positions, 0, row))}, {before});
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel sort{.name = "sort_runs_gpu", .outputs = {"out_keys", "out_positions"}};
  Kernel merge{.name = "merge_runs_gpu", .outputs = {"out_keys", "out_positions"}};
  for (const DType dtype : decl::integers) {
    sort.add<SortRuns>(dtype);
    merge.add<MergeRuns>(dtype);
  }
  return {sort, merge};
}

}  // namespace raglan::gen
