// Value 64 g + 16 w + l of a tensor comes from word w of the Philox counter 16 g + l, so that a vector of
// counters gives four vectors of values with no shuffle. The counter's other words are the attempt and a
// stream.
#include <numbers>

#include "generators/declaration/op.h"
#include "generators/numerics/maths.h"
#include "generators/numerics/philox.h"
#include "generators/numerics/storage.h"
#include "generators/shared/keys.h"
#include "schedules/random/stages.h"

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
  [[nodiscard]] Expr number(double value) const { return Halide::Internal::make_const(type(), value); }

  /// Uniform on [-1, 1), in steps that the type holds exactly.
  [[nodiscard]] Expr centred() const {
    const int kept = word.type().bits() == 32 ? 24 : 53;
    const Expr steps =
        Halide::reinterpret(Halide::Int(word.type().bits()), word) >> (word.type().bits() - kept);
    return Halide::cast(type(), steps) * number(std::ldexp(1, 1 - kept));
  }

  /// Uniform on (0, 1], with fine steps near 0, where a logarithm makes the tail.
  [[nodiscard]] Expr positive() const {
    const Expr steps = Halide::reinterpret(Halide::Int(word.type().bits()), word >> 1 | 1);
    return Halide::cast(type(), steps) * number(std::ldexp(1, 1 - word.type().bits()));
  }
};

/// Box and Muller's pair. The angle covers half the circle, and a spare bit picks the half.
std::array<Expr, 2> normal_pair(const Bits& a, const Bits& b) {
  const Expr radius = sqrt(-2 * maths::log(a.positive()));
  const Expr angle = b.centred() * b.number(std::numbers::pi / 2);
  const Expr side = Halide::reinterpret(b.type(), b.word << (b.word.type().bits() - 1));
  return {maths::copy_sign(radius, side) * maths::cos_near_zero(angle), radius * maths::sin_near_zero(angle)};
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
  [[nodiscard]] Philox philox(const Expr& attempt) const {
    const Expr counter = (first_group + u64(group)) * group_lanes + u64(lane);
    return {{lane, stream, group}, {u32(counter), u32(counter >> 32), u32(attempt), u32(stream)}, seed};
  }

  /// A value may need a second `use` of the generator, which is independent of the first.
  [[nodiscard]] Bits bits(const Philox& source, int word, int use = 0) const {
    if (dtype != DType::float64) return {source.words(lane, use, group)[word]};
    return {u64(source.words(lane, 2 * use, group)[word]) << 32 |
            u64(source.words(lane, 2 * use + 1, group)[word])};
  }

  [[nodiscard]] Expr standard_draw(const Philox& source, int word) const {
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

  [[nodiscard]] Expr limited(const Expr& value) const {
    const Expr raised = select(value < number(low), number(low), value);
    return select(raised > number(high), number(high), raised);
  }

  /// Defines `values` by `value_of(word)`, and gives the one at (column, group).
  Expr spread(const std::function<Expr(int)>& value_of) {
    values(lane, group) = {value_of(0), value_of(1), value_of(2), value_of(3)};
    return mux(column / group_lanes, Halide::Tuple(values(column % group_lanes, group)));
  }

  schedules::RandomStages stages(const Philox& source, const Func& out) const {
    // The stride stays open. Were it known, Halide would assume that an output which it reads back is
    // aligned.
    out.output_buffer().dim(0).set_bounds(0, draw_group).dim(1).set_min(0);
    return {source.rounds, source.words,
            values,        out,
            lane,          stream,
            column,        group,
            group_lanes,   dtype != DType::float64 || distribution == Distribution::uniform};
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
    out(column, group) =
        encode(dtype, spread([&](int word) { return limited(standard_draw(source, word) * number(scale)); }));
    apply_schedule(stages(source, out));
  }
};

/// One attempt of rejection sampling, for the values of `before` that are NaN. It counts those that still
/// are.
class Redraw : public RandomKernel<Redraw> {
 public:
  using RandomKernel::RandomKernel;

  Input<int> attempt{"attempt"};
  Input<double> shift{"shift"};
  Input<double> least{"least"};
  Input<double> most{"most"};
  Input<double> odds0{"odds0"};
  Input<double> odds1{"odds1"};
  Input<double> odds2{"odds2"};
  Input<Buffer<void, 2>> before{"before"};
  Output<Buffer<void, 2>> out{"out"};
  Output<Buffer<int, 0>> pending{"pending"};

  void configure() {
    before.set_type(word_type(dtype));
    out.set_type(word_type(dtype));
  }

  void generate() {
    const Philox source = philox(attempt);
    const Expr fresh = spread([&](int word) {
      const Expr draw = standard_draw(source, word);
      Expr rejected = draw < number(least) || draw > number(most);
      if (distribution != Distribution::normal) {
        const Expr log_odds = number(odds0) + draw * (number(odds1) + draw * number(odds2));
        rejected = rejected || maths::log(bits(source, word, 1).positive()) > log_odds;
      }
      return select(rejected, number(Expr(std::nan(""))), limited(number(shift) + draw * number(scale)));
    });
    const auto is_pending = [&](const Expr& word) { return is_nan(decode(dtype, word)); };
    out(column, group) =
        select(is_pending(before(column, group)), encode(dtype, fresh), before(column, group));

    const Halide::RDom all(0, draw_group, 0, out.height());
    pending() += i32(is_pending(out(all.x, all.y)));
    start_at_zero(before);
    apply_schedule(schedules::RedrawStages{stages(source, out), pending, all.x});
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel draw{"draw"};
  Kernel redraw{"redraw"};
  for (const DType dtype : decl::floats) {
    for (const auto distribution : {Distribution::uniform, Distribution::normal}) {
      draw.add<Draw>(distribution, dtype);
    }
    for (const auto distribution : {Distribution::normal, Distribution::unit, Distribution::exponential}) {
      redraw.add<Redraw>(distribution, dtype);
    }
  }
  return {draw, redraw};
}

}  // namespace raglan::gen
