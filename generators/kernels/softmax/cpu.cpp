// A softmax in two passes over segments of rows. The first finds each column's maximum and the scale that
// makes its exponentials sum to 1, and the second writes the weights. Computing each exponential twice is
// cheaper than storing it, except for short sequences of packed rows, which `ShortSoftmax` takes, and for the
// whole blocks of a `float32` column, which `Maxima`, `Exponentials` and `Rescale` take.
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/segment_reduce/block_constants.h"
#include "generators/kernels/softmax/constants.h"
#include "generators/kernels/softmax/math.h"
#include "generators/kernels/softmax/variants.h"
#include "generators/support/kernel.h"
#include "generators/support/literal.h"
#include "generators/support/storage.h"
#include "schedules/softmax/stages.h"

namespace raglan {
inline namespace {  // `Kernel::add` finds `key_of` in the namespace of the enum.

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
  SoftmaxKernel(NarrowRowWidth width, DType dtype, int at_once = softmax_long_window)
      : packed(static_cast<int>(width)), at_once(at_once), dtype(dtype), type(compute_type(dtype)) {}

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
    return inside(buffer, buffer.dimensions() - 1, start(s) * packed + window * at_once, at_once);
  }
  /// Returns the loops over the lanes of a window, the windows of a segment, and the segments.
  [[nodiscard]] RDom every_window() const {
    RDom r(0, at_once, 0, softmax_packed_block / at_once, 0, offsets.width() - 1);
    stop_at(r, r.y, last_window(r.z) + 1);
    return r;
  }

  /// Reduces `term(window)`, which has a value for each `lane`, over the packed rows of `segment`. The last
  /// window is read first, so that a short segment takes no branch and the other windows need no mask.
  [[nodiscard]] schedules::AcrossLanes across_lanes(const auto& term, const Expr& neutral,
                                                    const auto& join) const {
    const Expr last = last_window(segment);
    RDom window(0, softmax_packed_block / at_once, "window");
    stop_at(window, window, last);
    schedules::AcrossLanes stages{.window = window.x};
    stages.lanes(lane, segment) =
        join(neutral, select(lane < elements(segment) - last * at_once, term(last), neutral));
    stages.lanes(lane, segment) = join(stages.lanes(lane, segment), term(window));

    Func wider = stages.lanes;
    for (int half = at_once / 2; half > packed; half /= 2) {
      Func narrower("half");
      narrower(lane, segment) = join(wider(lane, segment), wider(lane + half, segment));
      stages.halvings.push_back(wider = narrower);
    }
    stages.total(column, segment) = join(wider(column, segment), wider(column + packed, segment));
    return stages;
  }

  [[nodiscard]] Expr packed_value(const Expr& window) const {
    return value_at(0, window_in(x, segment, window) + lane);
  }
  [[nodiscard]] schedules::AcrossLanes packed_maxima() const {
    return across_lanes([&](const Expr& window) { return packed_value(window); }, initial_max(type),
                        max_ignoring_nan);
  }

  [[nodiscard]] Expr value_at(const Expr& at, const Expr& row) const { return decode(dtype, x(at, row)); }

  const int packed, at_once;
  const DType dtype;
  const Halide::Type type;
  const Var column{"column"}, lane{"lane"}, segment{"segment"};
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
    packed > 0 ? in_windows() : down_columns();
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

  void in_windows() {
    const schedules::AcrossLanes row_max = packed_maxima();
    const auto exponential = [&](const Expr& window) {
      return maths::scaled_decay(packed_value(window) - row_max.total(lane % packed, segment));
    };
    const schedules::AcrossLanes sum = across_lanes(exponential, literal(type, 0), std::plus<>());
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
  Weights(SoftmaxMode mode, NarrowRowWidth width, DType dtype) : SoftmaxKernel(width, dtype), mode_(mode) {}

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
    if (packed > 0) {
      const RDom r = every_window();
      out(0, window_in(out, r.z, r.y) + r.x) =
          weight(value_at(0, window_in(x, r.z, r.y) + r.x), r.x % packed, r.z);
      x.dim(1).set_stride(1);
      out.dim(1).set_stride(1);
      apply_schedule(schedules::SoftmaxPackedWeightsStages{out, r.x});
    } else {
      RDom r(0, block_rows, 0, offsets.width() - 1);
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

/// A whole softmax of short sequences of packed rows. Their windows are mostly empty, so the exponentials are
/// taken in a pass of their own over all the elements, in full vectors. `gaps` and `exponentials` are scratch
/// memory.
class ShortSoftmax : public SoftmaxKernel<ShortSoftmax> {
 public:
  ShortSoftmax(SoftmaxMode mode, NarrowRowWidth width, DType dtype)
      : SoftmaxKernel(width, dtype, softmax_window), mode_(mode) {}

  Output<Buffer<void, 1>> gaps{"gaps"};
  Output<Buffer<void, 1>> exponentials{"exponentials"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    x.set_type(word_type(dtype));
    gaps.set_type(word_type(type.bytes()));
    exponentials.set_type(word_type(type.bytes()));
    out.set_type(word_type(dtype));
  }

  void generate() {
    const Halide::Type word = word_type(type.bytes());
    const Var element("element");
    const schedules::AcrossLanes row_max = packed_maxima();
    const RDom first = every_window();
    gaps(element) = Halide::undef(word);
    gaps(window_in(exponentials, first.z, first.y) + first.x) =
        reinterpret(word, value_at(0, window_in(x, first.z, first.y) + first.x) -
                              row_max.total(first.x % packed, first.z));

    exponentials(element) = reinterpret(word, maths::scaled_decay(reinterpret(type, gaps(element))));

    const auto read = [&](const auto& stage, const Expr& s, const Expr& window, const Expr& at) {
      return reinterpret(type, stage(window_in(exponentials, s, window) + at));
    };
    const schedules::AcrossLanes sum =
        across_lanes([&](const Expr& window) { return read(exponentials, segment, window, lane); },
                     literal(type, 0), std::plus<>());
    Func normalizers("normalizers");
    normalizers(column, segment) = normalizer(mode_, 1 / sum.total(column, segment));
    const RDom last = every_window();
    const Expr by = normalizers(last.x % packed, last.z);
    out(column, Var()) = Halide::undef(word_type(dtype));
    out(0, window_in(out, last.z, last.y) + last.x) =
        encode(dtype, mode_ == SoftmaxMode::softmax ? read(exponentials, last.z, last.y, last.x) * by
                                                    : read(gaps, last.z, last.y, last.x) + by);

    start_at_zero(x, offsets, gaps, exponentials, out);
    gaps.dim(0).set_extent(exponentials.width());
    x.dim(1).set_stride(1);
    out.dim(1).set_stride(1);
    apply_schedule(schedules::ShortSoftmaxStages{{gaps, first.x, first.y, first.z, row_max, row_max.total},
                                                 exponentials,
                                                 {out, last.x, last.y, last.z, sum, normalizers},
                                                 lane,
                                                 packed,
                                                 at_once});
  }

 private:
  SoftmaxMode mode_;
};

/// The three passes over the whole blocks of a long `float32` column. All the blocks use one maximum and one
/// scale, so that equal values get equal weights.
class Maxima : public SoftmaxKernel<Maxima> {
 public:
  explicit Maxima(DType dtype) : SoftmaxKernel(NarrowRowWidth::one, dtype) {}

  Output<Buffer<float, 1>> maxima{"maxima"};

  void configure() { x.set_type(word_type(dtype)); }

  void generate() {
    const schedules::AcrossLanes row_max = packed_maxima();
    maxima(segment) = row_max.total(0, segment);

    start_at_zero(x, offsets, maxima);
    x.dim(1).set_stride(1);
    apply_schedule(schedules::SoftmaxBlockTotalsStages{row_max, maxima, lane, segment});
  }
};

class Exponentials : public SoftmaxKernel<Exponentials> {
 public:
  explicit Exponentials(DType dtype) : SoftmaxKernel(NarrowRowWidth::one, dtype) {}

  Input<float> maximum{"maximum"};
  Output<Buffer<float, 1>> out{"out"};
  Output<Buffer<float, 1>> scales{"scales"};

  void configure() { x.set_type(word_type(dtype)); }

  void generate() {
    const RDom r = every_window();
    out(Var()) = Halide::undef<float>();
    out(window_in(out, r.z, r.y) + r.x) =
        maths::scaled_decay(value_at(0, window_in(x, r.z, r.y) + r.x) - maximum);
    const schedules::AcrossLanes sum =
        across_lanes([&](const Expr& window) { return out(window_in(out, segment, window) + lane); },
                     literal(type, 0), std::plus<>());
    scales(segment) = 1 / sum.total(0, segment);

    start_at_zero(x, offsets, out, scales);
    x.dim(1).set_stride(1);
    apply_schedule(schedules::SoftmaxExponentialsStages{x, {out, r.x}, r.y, {sum, scales, lane, segment}});
  }
};

class Rescale : public KernelGenerator<Rescale> {
 public:
  explicit Rescale(DType /*dtype*/) {}

  Input<float> scale{"scale"};
  Output<Buffer<float, 2>> out{"out"};  // (element, block)

  void generate() {
    const Var element("element");
    const Var block("block");
    out(element, block) = Halide::undef<float>();
    out(element, block) *= normalizer(SoftmaxMode::softmax, scale);

    start_at_zero(out);
    out.dim(0).set_extent(softmax_packed_block);
    apply_schedule(schedules::SoftmaxRescaleStages{out, element});
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel totals{.name = "softmax_totals", .outputs = {"maxima", "scales"}};
  Kernel weights{"softmax_weights"};
  Kernel whole{"short_softmax"};
  const auto add = [&](NarrowRowWidth width, DType dtype) {
    totals.add<Totals>(width, dtype);
    for (const SoftmaxMode mode : {SoftmaxMode::softmax, SoftmaxMode::log_softmax}) {
      weights.add<Weights>(mode, width, dtype);
      if (width != NarrowRowWidth::none) whole.add<ShortSoftmax>(mode, width, dtype);
    }
  };
  for (const DType dtype : decl::floats) {
    for (const NarrowRowWidth width : {NarrowRowWidth::none, NarrowRowWidth::one}) add(width, dtype);
  }
  for (const NarrowRowWidth width : {NarrowRowWidth::two, NarrowRowWidth::four, NarrowRowWidth::eight}) {
    add(width, DType::float32);
  }
  Kernel maxima{"softmax_maxima"};
  Kernel exponentials{"softmax_exponentials"};
  Kernel rescale{"softmax_rescale"};
  maxima.add<Maxima>(DType::float32);
  exponentials.add<Exponentials>(DType::float32);
  rescale.add<Rescale>(DType::float32);
  return {totals, weights, whole, maxima, exponentials, rescale};
}

}  // namespace raglan::gen
