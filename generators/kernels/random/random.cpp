// Value 64 g + 16 w + l of a tensor comes from word w of the Philox counter 16 g + l, so that a vector of
// counters gives four vectors of values with no shuffle. The counter's other two words are the numbers of the
// attempt and of the stream.
#include <numbers>

#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/random/constants.h"
#include "generators/kernels/random/philox.h"
#include "generators/support/kernel.h"
#include "generators/support/literal.h"
#include "generators/support/maths.h"
#include "generators/support/storage.h"
#include "schedules/random/stages.h"

namespace raglan {
inline namespace {  // `Kernel::add` finds `key_of` in the namespace of the enum.

gen::Key key_of(Distribution distribution) {
  return gen::enum_key("Distribution", {"uniform", "normal", "unit", "exponential"}, distribution);
}

}  // namespace
}  // namespace raglan

namespace raglan::gen {
namespace {

using namespace Halide::ConciseCasts;
using Halide::Func;
using Halide::Var;

constexpr int group_lanes = draw_group / 4;

/// The random bits behind one value: 32 for a float32, and 64 for a float64.
struct Bits {
  Expr word;

  [[nodiscard]] Halide::Type type() const { return Halide::Float(word.type().bits()); }
  [[nodiscard]] Expr number(double value) const { return literal(type(), value); }

  /// Uniform on [-1, 1), in steps that the type holds exactly.
  [[nodiscard]] Expr centred() const {
    const int precision = word.type().bits() == 32 ? 24 : 53;
    const Expr steps =
        Halide::reinterpret(Halide::Int(word.type().bits()), word) >> (word.type().bits() - precision);
    return Halide::cast(type(), steps) * number(std::ldexp(1, 1 - precision));
  }

  /// Uniform on (0, 1]. The steps are fine near 0, because the logarithm of those values gives a
  /// distribution's tail.
  [[nodiscard]] Expr positive() const {
    const Expr steps = Halide::reinterpret(Halide::Int(word.type().bits()), word >> 1 | 1);
    return Halide::cast(type(), steps) * number(std::ldexp(1, 1 - word.type().bits()));
  }
};

/// The Box-Muller transform. The angle covers half the circle, and a spare bit picks which half.
std::array<Expr, 2> normal_pair(const Bits& a, const Bits& b) {
  const Expr radius = sqrt(-2 * maths::log(a.positive()));
  const Expr angle = b.centred() * b.number(std::numbers::pi / 2);
  const Expr side = Halide::reinterpret(b.type(), b.word << (b.word.type().bits() - 1));
  return {maths::copy_sign(radius, side) * maths::cos_near_zero(angle), radius * maths::sin_near_zero(angle)};
}

/// The stride of a group is left unknown. If Halide knew it, it would assume alignment when it reads the
/// output back.
void set_group_bounds(const Func& out) {
  out.output_buffer().dim(0).set_bounds(0, draw_group).dim(1).set_min(0);
}

template <class Self>
class RandomKernel : public KernelGenerator<Self> {
 public:
  RandomKernel(Distribution distribution, DType dtype) : distribution(distribution), dtype(dtype) {}

  Halide::GeneratorInput<std::uint64_t> seed{"seed"};
  Halide::GeneratorInput<std::uint64_t> first_group{"first_group"};
  Halide::GeneratorInput<double> scale{"scale"};
  Halide::GeneratorInput<double> low{"low"};  // Both are values of the dtype.
  Halide::GeneratorInput<double> high{"high"};

 protected:
  /// Returns Philox's four words for the stream with a given number.
  using Streams = std::function<Halide::Tuple(int)>;

  [[nodiscard]] Halide::Tuple counter(const Expr& attempt, const Expr& stream_number) const {
    const Expr position = (first_group + u64(group)) * group_lanes + u64(lane);
    return {u32(position), u32(position >> 32), u32(attempt), u32(stream_number)};
  }

  [[nodiscard]] Philox philox(const Expr& attempt) const {
    return {{lane, stream, group}, counter(attempt, stream), seed};
  }

  [[nodiscard]] Streams streams_of(const Philox& source) const {
    return [&](int number) { return Halide::Tuple(source.words(lane, number, group)); };
  }

  /// Returns the bits for one value. Rejection sampling needs a second `use`, whose bits are independent of
  /// the first.
  [[nodiscard]] Bits bits(const Streams& source, int word, int use = 0) const {
    if (dtype != DType::float64) return {source(use)[word]};
    return {u64(source(2 * use)[word]) << 32 | u64(source(2 * use + 1)[word])};
  }

  [[nodiscard]] Expr standard_draw(const Streams& source, int word) const {
    switch (distribution) {
      case Distribution::uniform: return bits(source, word).centred();
      case Distribution::unit: return bits(source, word).positive();
      case Distribution::exponential: return -maths::log(bits(source, word).positive());
      default: return normal_pair(bits(source, word & 2), bits(source, word | 1))[word & 1];
    }
  }

  [[nodiscard]] Expr number(const Expr& parameter) const {
    return Halide::cast(compute_type(dtype), parameter);
  }

  [[nodiscard]] Expr clamped(const Expr& value) const {
    const Expr raised = select(value < number(low), number(low), value);
    return select(raised > number(high), number(high), raised);
  }

  static Halide::Tuple four(const std::function<Expr(int word)>& value_of) {
    return {value_of(0), value_of(1), value_of(2), value_of(3)};
  }

  /// Selects the element of `values` that belongs at (column, group).
  [[nodiscard]] Expr value_at_column() const {
    return mux(column / group_lanes, Halide::Tuple(values(column % group_lanes, group)));
  }

  schedules::RandomStages stages(const Philox& source, const Func& out) const {
    set_group_bounds(out);
    return {source.rounds, source.words, values,
            out,           lane,         column,
            group,         group_lanes,  dtype != DType::float64 || distribution == Distribution::uniform};
  }

  /// Stores `values` with a loop over the counters. With `value_at_column`, Halide would make each thread
  /// compute a whole group.
  schedules::CounterStages store_by_counter(Func out, std::vector<Func> sources = {}) const {
    const Halide::RDom at(0, 4, 0, group_lanes, "at");
    out(column, group) = Halide::undef(word_type(dtype));
    out(at.x * group_lanes + at.y, group) = encode(dtype, mux(at.x, Halide::Tuple(values(at.y, group))));
    set_group_bounds(out);
    sources.push_back(values);
    return {sources, out, at.x, at.y, group};
  }

  const Distribution distribution;
  const DType dtype;
  const Var lane{"lane"}, stream{"stream"}, column{"column"}, group{"group"};
  Func values{"values"};
};

class Draw : public RandomKernel<Draw> {
 public:
  using RandomKernel::RandomKernel;

  Output<Buffer<void, 2>> out{"out"};  // (column, group)

  void configure() { out.set_type(word_type(dtype)); }

  void generate() {
    const Philox source = philox(0);
    values(lane, group) =
        four([&](int word) { return clamped(standard_draw(streams_of(source), word) * number(scale)); });
    if (is_for_gpu()) {
      std::vector<Func> sources = source.rounds;
      sources.push_back(source.words);
      apply_schedule(store_by_counter(out, sources));
      return;
    }
    out(column, group) = encode(dtype, value_at_column());
    apply_schedule(stages(source, out));
  }
};

/// Rejection sampling, in which NaN marks a value that is yet to be accepted.
template <class Self>
class RejectionKernel : public RandomKernel<Self> {
 public:
  using RandomKernel<Self>::RandomKernel;

  Halide::GeneratorInput<double> shift{"shift"};
  Halide::GeneratorInput<double> least{"least"};
  Halide::GeneratorInput<double> most{"most"};
  Halide::GeneratorInput<double> log_accept0{"log_accept0"};
  Halide::GeneratorInput<double> log_accept1{"log_accept1"};
  Halide::GeneratorInput<double> log_accept2{"log_accept2"};

 protected:
  using RandomKernel<Self>::number;

  [[nodiscard]] Expr pending_value() const { return number(Expr(std::nan(""))); }

  [[nodiscard]] Expr propose(const RandomKernel<Self>::Streams& source, int word) const {
    const Expr draw = this->standard_draw(source, word);
    Expr rejected = draw < number(least) || draw > number(most);
    if (this->distribution != Distribution::normal) {
      const Expr log_odds = number(log_accept0) + draw * (number(log_accept1) + draw * number(log_accept2));
      rejected = rejected || maths::log(this->bits(source, word, 1).positive()) > log_odds;
    }
    return select(rejected, pending_value(), this->clamped(number(shift) + draw * number(this->scale)));
  }
};

/// Makes one more attempt for each value of `before` that is pending, and counts the values that are still
/// pending.
class Redraw : public RejectionKernel<Redraw> {
 public:
  using RejectionKernel::RejectionKernel;

  Input<int> attempt{"attempt"};
  Input<Buffer<void, 2>> before{"before"};
  Output<Buffer<void, 2>> out{"out"};
  Output<Buffer<int, 0>> pending{"pending"};

  void configure() {
    before.set_type(word_type(dtype));
    out.set_type(word_type(dtype));
  }

  void generate() {
    const Philox source = philox(attempt);
    values(lane, group) = four([&](int word) { return propose(streams_of(source), word); });
    const auto is_pending = [&](const Expr& word) { return is_nan(decode(dtype, word)); };
    out(column, group) =
        select(is_pending(before(column, group)), encode(dtype, value_at_column()), before(column, group));

    const Halide::RDom all(0, draw_group, 0, out.height());
    pending() += i32(is_pending(out(all.x, all.y)));
    start_at_zero(before);
    apply_schedule(schedules::RedrawStages{stages(source, out), pending, all.x});
  }
};

/// Makes the same attempts as `Redraw`, but in a loop inside the kernel, because the host must not wait for a
/// GPU to learn whether to try again.
class DrawUntilAccepted : public RejectionKernel<DrawUntilAccepted> {
 public:
  using RejectionKernel::RejectionKernel;

  Output<Buffer<void, 2>> out{"out"};

  void configure() { out.set_type(word_type(dtype)); }

  void generate() {
    // About half or more of the attempts succeed, so fewer than one value in 10^24 needs more.
    Halide::RDom attempt(0, 96, "attempt");
    values(lane, group) = four([&](int /*word*/) { return pending_value(); });
    const Halide::Tuple accepted = values(lane, group);
    attempt.where(is_nan(accepted[0]) || is_nan(accepted[1]) || is_nan(accepted[2]) || is_nan(accepted[3]));
    const Streams source = [&](int number) { return philox_words(counter(attempt, number), seed); };
    values(lane, group) =
        four([&](int word) { return select(is_nan(accepted[word]), propose(source, word), accepted[word]); });
    apply_schedule(store_by_counter(out));
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel until{"draw_until_accepted"};
  Kernel draw{"draw"};
  Kernel redraw{"redraw"};
  for (const DType dtype : decl::floats) {
    for (const auto distribution : {Distribution::uniform, Distribution::normal}) {
      draw.add<Draw>(distribution, dtype);
    }
    for (const auto distribution : {Distribution::normal, Distribution::unit, Distribution::exponential}) {
      redraw.add<Redraw>(distribution, dtype);
      until.add<DrawUntilAccepted>(distribution, dtype);
    }
  }
  return {draw, redraw, until};
}

}  // namespace raglan::gen
