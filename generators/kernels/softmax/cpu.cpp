// A softmax in two passes over segments of rows. The first finds each column's maximum and the scale that
// makes its exponentials sum to 1, and the second writes the weights. Computing each exponential twice is
// cheaper than storing it.
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/segment_reduce/constants.h"
#include "generators/kernels/softmax/constants.h"
#include "generators/kernels/softmax/math.h"
#include "generators/support/kernel.h"
#include "generators/support/literal.h"
#include "generators/support/storage.h"
#include "schedules/softmax/stages.h"

namespace raglan {
inline namespace {  // `Kernel::add` finds `key_of` in the namespace of the enum.

gen::Key key_of(Windows windows) {
  return {"Windows", windows == Windows::one ? "short" : "long", static_cast<int>(windows)};
}

gen::Key key_of(NarrowRowWidth width) {
  return {"NarrowRowWidth", std::to_string(static_cast<int>(width)), static_cast<int>(width)};
}

}  // namespace
}  // namespace raglan

namespace raglan::gen {
namespace {

using Halide::Func;
using Halide::RDom;
using Halide::Var;
using namespace softmax;

/// `x` starts at the first segment, and no segment is empty. A window may pass the end of a narrow row, so
/// the host makes sure that there is memory there.
template <class Self>
class SoftmaxKernel : public KernelGenerator<Self> {
 public:
  SoftmaxKernel(NarrowRowWidth width, Windows windows, DType dtype)
      : packed(static_cast<int>(width)),
        at_once(softmax_window * static_cast<int>(windows)),
        dtype(dtype),
        type(compute_type(dtype)) {}

  // (column, row). Packed rows are passed as a single column of all their elements.
  Halide::GeneratorInput<Halide::Buffer<void, 2>> x{"x"};
  Halide::GeneratorInput<Halide::Buffer<int, 1>> offsets{"offsets"};

 protected:
  [[nodiscard]] Expr start(const Expr& s) const { return offsets(s) - offsets(0); }
  [[nodiscard]] Expr length(const Expr& s) const { return offsets(s + 1) - offsets(s); }
  [[nodiscard]] Expr elements(const Expr& s) const { return length(s) * packed; }
  [[nodiscard]] Expr last_window(const Expr& s) const { return (elements(s) - 1) / at_once; }

  [[nodiscard]] Expr row_in(const auto& buffer, const Expr& s, const Expr& step) const {
    return inside(buffer, 1, start(s) + step);
  }
  [[nodiscard]] Expr window_in(const auto& buffer, const Expr& s, const Expr& window) const {
    return inside(buffer, 1, start(s) * packed + window * at_once, at_once);
  }

  [[nodiscard]] Expr value_at(const Expr& at, const Expr& row) const { return decode(dtype, x(at, row)); }

  const int packed, at_once;
  const DType dtype;
  const Halide::Type type;
  const Var column{"column"}, segment{"segment"};
};

class Totals : public SoftmaxKernel<Totals> {
 public:
  using SoftmaxKernel::SoftmaxKernel;

  Output<Buffer<void, 2>> totals{"totals"};  // (column, segment): maximum and scale

  void configure() {
    x.set_type(word_type(dtype));
    totals.set_type({word_type(type.bytes()), word_type(type.bytes())});
  }

  void generate() {
    packed > 0 ? across_lanes() : down_columns();
    start_at_zero(x, offsets, Func(totals).output_buffers()[0]);
  }

 private:
  void store(const Expr& row_max, const Expr& sum) {
    const Halide::Type word = word_type(type.bytes());
    totals(column, segment) = {reinterpret(word, row_max), reinterpret(word, 1 / sum)};
  }

  void down_columns() {
    RDom max_step(0, block_rows, "max_step");
    RDom sum_step(0, block_rows, "sum_step");
    const auto value = [&](RDom& r) {
      stop_at(r, r, length(segment));
      return value_at(column, row_in(x, segment, r));
    };

    Func row_max("row_max");
    row_max(column, segment) = initial_max(type);
    row_max(column, segment) = max_ignoring_nan(row_max(column, segment), value(max_step));
    Func sum("sum");
    sum(column, segment) = literal(type, 0);
    sum(column, segment) += maths::scaled_decay(value(sum_step) - row_max(column, segment));
    store(row_max(column, segment), sum(column, segment));

    const Expr width = Func(totals).output_buffers()[0].width();
    apply_schedule(schedules::SoftmaxTotalsStages{x, row_max, sum, totals, column, segment, max_step.x,
                                                  sum_step.x, width, dtype == DType::float32});
  }

  /// The last window is read first, so that a short segment takes no branch and the other windows need no
  /// mask.
  void across_lanes() {
    const Var lane("lane");
    const auto whole_windows = [&](schedules::AcrossLanes& stages, const char* name) {
      RDom r(0, softmax_packed_block / at_once, name);
      stop_at(r, r, last_window(segment));
      stages.window = r.x;
      return value_at(0, window_in(x, segment, r) + lane);
    };
    const Expr last = select(last_window(segment) * at_once + lane < elements(segment),
                             value_at(0, window_in(x, segment, last_window(segment)) + lane), type.min());

    const auto fold = [&](schedules::AcrossLanes& stages, const auto& join) {
      Func wider = stages.lanes;
      for (int half = at_once / 2; half > packed; half /= 2) {
        Func narrower("half");
        narrower(lane, segment) = join(wider(lane, segment), wider(lane + half, segment));
        stages.halvings.push_back(wider = narrower);
      }
      stages.total(column, segment) = join(wider(column, segment), wider(column + packed, segment));
    };
    schedules::AcrossLanes row_max;
    row_max.lanes(lane, segment) = max_ignoring_nan(initial_max(type), last);
    row_max.lanes(lane, segment) =
        max_ignoring_nan(row_max.lanes(lane, segment), whole_windows(row_max, "max_step"));
    fold(row_max, max_ignoring_nan);
    schedules::AcrossLanes sum;
    sum.lanes(lane, segment) = maths::scaled_decay(last - row_max.total(lane % packed, segment));
    sum.lanes(lane, segment) +=
        maths::scaled_decay(whole_windows(sum, "sum_step") - row_max.total(lane % packed, segment));
    fold(sum, std::plus<>());
    store(row_max.total(column, segment), sum.total(column, segment));

    x.dim(1).set_stride(1);
    for (auto& buffer : Func(totals).output_buffers()) buffer.dim(1).set_stride(packed);
    apply_schedule(
        schedules::SoftmaxPackedTotalsStages{x, row_max, sum, totals, lane, column, segment, packed});
  }
};

/// A window may write past the end of its row or its segment. The next window overwrites that.
class Weights : public SoftmaxKernel<Weights> {
 public:
  Weights(SoftmaxMode mode, NarrowRowWidth width, Windows windows, DType dtype)
      : SoftmaxKernel(width, windows, dtype), mode_(mode) {}

  Input<Buffer<void, 2>> maxima{"maxima"};  // (column, segment)
  Input<Buffer<void, 2>> scales{"scales"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    x.set_type(word_type(dtype));
    maxima.set_type(word_type(type.bytes()));
    scales.set_type(word_type(type.bytes()));
    out.set_type(word_type(dtype));
  }

  void generate() {
    out(column, Var()) = Halide::undef(word_type(dtype));
    start_at_zero(x, offsets, maxima, scales, out);
    const Expr segments = offsets.width() - 1;
    if (packed > 0) {
      RDom r(0, at_once, 0, softmax_packed_block / at_once, 0, segments);
      stop_at(r, r.y, last_window(r.z) + 1);
      out(0, window_in(out, r.z, r.y) + r.x) =
          weight(value_at(0, window_in(x, r.z, r.y) + r.x), r.x % packed, r.z);
      x.dim(1).set_stride(1);
      out.dim(1).set_stride(1);
      apply_schedule(schedules::SoftmaxPackedWeightsStages{out, r.x});
    } else {
      RDom r(0, block_rows, 0, segments);
      stop_at(r, r.x, length(r.y));
      out(column, row_in(out, r.y, r.x)) = weight(value_at(column, row_in(x, r.y, r.x)), column, r.y);
      apply_schedule(
          schedules::SoftmaxWeightsStages{out, column, r.x, r.y, out.width(), dtype == DType::float32});
    }
  }

 private:
  [[nodiscard]] Expr weight(const Expr& value, const Expr& at, const Expr& s) const {
    return encode(dtype, softmax::weight(mode_, value, reinterpret(type, maxima(at, s)),
                                         reinterpret(type, scales(at, s))));
  }

  SoftmaxMode mode_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel totals{.name = "softmax_totals", .outputs = {"maxima", "scales"}};
  Kernel weights{"softmax_weights"};
  const auto add = [&](auto... keys) {
    totals.add<Totals>(keys...);
    for (const SoftmaxMode mode : {SoftmaxMode::softmax, SoftmaxMode::log_softmax}) {
      weights.add<Weights>(mode, keys...);
    }
  };
  for (const DType dtype : decl::floats) {
    for (const NarrowRowWidth width : {NarrowRowWidth::none, NarrowRowWidth::one}) {
      add(width, Windows::one, dtype);
    }
  }
  add(NarrowRowWidth::one, Windows::four, DType::float32);
  for (const NarrowRowWidth width : {NarrowRowWidth::two, NarrowRowWidth::four, NarrowRowWidth::eight}) {
    for (const Windows windows : {Windows::one, Windows::four}) add(width, windows, DType::float32);
  }
  return {totals, weights};
}

}  // namespace raglan::gen
