// The sums are accumulated in 64 bits, in a scratch tensor.
#include "generators/ops/rearrange/sequence_scatter.op.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/ids/stages.h"

namespace raglan::gen {
namespace {

/// Which elements of `x` are widened to 64 bits and back: those that `index` names, or all of them. The
/// second is faster if most are named, because it takes vectors and only one pass over the updates.
enum class Widened : std::uint8_t { named, all };

class Scatter : public KernelGenerator<Scatter> {
 public:
  Scatter(DType dtype, Widened which) : dtype_(dtype), widens_all_(which == Widened::all) {}

  Input<Buffer<void, 2>> x{"x"};         // (column, sequence)
  Input<Buffer<int, 2>> index{"index"};  // (0, row)
  Input<Buffer<void, 1>> updates{"updates"};
  Input<Buffer<int, 1>> offsets{"offsets"};
  Input<bool> is_copied{"is_copied"};  // Whether `out` already holds `x`.
  Output<Buffer<std::uint64_t, 2>> sums{"sums"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    x.set_type(word_type(dtype_));
    updates.set_type(word_type(dtype_));
    out.set_type(word_type(dtype_));
  }

  void generate() {
    const Var column("column");
    const Var sequence("sequence");
    RDom r(0, updates.width(), 0, x.height(), "r");
    stop_at(r, r.x, offsets(r.y + 1) - offsets(r.y));
    const Expr row = inside(updates, 0, offsets(r.y) + r.x);
    const Expr target = inside(x, 0, index(0, row));

    if (widens_all_) {
      sums(column, sequence) = widened(x(column, sequence));
    } else {
      sums(column, sequence) = Halide::undef<std::uint64_t>();
      sums(target, r.y) = widened(x(target, r.y));
    }
    sums(target, r.y) = added(sums(target, r.y), widened(updates(row)));
    if (widens_all_) {
      // The round trip would change the bits of some NaNs.
      const Expr is_unchanged = sums(column, sequence) == widened(x(column, sequence));
      out(column, sequence) = select(is_unchanged, x(column, sequence), narrowed(sums(column, sequence)));
    } else {
      out(column, sequence) = select(is_copied, Halide::undef(x.type()), x(column, sequence));
      out(target, r.y) = narrowed(sums(target, r.y));
    }

    start_at_zero(x, index, updates, offsets, sums, out);
    apply_schedule(schedules::ScatterSumsStages{sums, out, column, sequence, r.y, widens_all_});
  }

 private:
  [[nodiscard]] Expr widened(const Expr& word) const {
    return is_float(dtype_) ? Halide::reinterpret<std::uint64_t>(cast<double>(decode(dtype_, word)))
                            : cast<std::uint64_t>(word);
  }
  [[nodiscard]] Expr added(const Expr& a, const Expr& b) const {
    return is_float(dtype_) ? Halide::reinterpret<std::uint64_t>(Halide::reinterpret<double>(a) +
                                                                 Halide::reinterpret<double>(b))
                            : a + b;
  }
  [[nodiscard]] Expr narrowed(const Expr& sum) const {
    return encode(dtype_, is_float(dtype_) ? convert(Halide::reinterpret<double>(sum), dtype_) : sum);
  }

  DType dtype_;
  bool widens_all_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel scatter{decl::sequence_scatter.name};
  Kernel dense{.name = "sequence_scatter_dense", .arguments_of = scatter.name};
  for (const DType dtype : decl::sequence_scatter.inputs[0].dtypes) {
    scatter.add_as<Scatter>({key_of(dtype)}, dtype, Widened::named);
    dense.add_as<Scatter>({key_of(dtype)}, dtype, Widened::all);
  }
  return {scatter, dense};
}

}  // namespace raglan::gen
