#include "generators/kernels/segment_reduce/reducer.h"

#include <cmath>

#include "generators/support/literal.h"
#include "generators/support/maths.h"

namespace raglan::gen {
namespace {

using State = Reducer::State;

/// A NaN beats every number.
Expr beats(const Expr& a, const Expr& b) {
  return a.type().is_float() ? a > b || (is_nan(a) && !is_nan(b)) : a > b;
}

/// A NaN reaches the sum through `gap`. Negligible terms are clamped from below, because subnormals are slow.
State join_exponentials(const State& a, const State& b) {
  const Halide::Type type = a[0].type();
  const Expr rises = b[0] > a[0];
  const State high = select(rises, b, a);
  const State low = select(rises, a, b);
  const Expr gap = select(a[0] == b[0], 0, low[0] - high[0]);
  const Expr decay = maths::scaled_decay(select(gap < -70, -70, gap)) *
                     literal(type, std::ldexp(1.0, -maths::decay_scale_bits));
  return {high[0], high[1] + low[1] * decay};
}

}  // namespace

Expr Reducer::neutral(const Halide::Type& type) const {
  if (reduction_ == Reduction::sum) return Halide::cast(type, 0);
  return reduction_ == Reduction::min ? type.max() : type.min();
}

State Reducer::state(const Expr& value, const Expr& row) const {
  if (reduction_ == Reduction::log_sum_exp) return {value, Halide::cast(value.type(), 1)};
  return has_index() ? State(value, row) : State(value);
}

State Reducer::state_if(const Expr& is_inside, const Expr& value, const Expr& row) const {
  return state(select(is_inside, value, neutral(value.type())), row);
}

State Reducer::extend(const State& earlier, const State& later) const {
  switch (reduction_) {
    case Reduction::sum:
      return State(Halide::cast(earlier[0].type(), maths::wrapping(earlier[0]) + maths::wrapping(later[0])));
    case Reduction::max: return State(maths::max(earlier[0], later[0]));
    case Reduction::min: return State(maths::min(earlier[0], later[0]));
    case Reduction::log_sum_exp: return join_exponentials(earlier, later);
    default: return select(beats(later[0], earlier[0]), later, earlier);
  }
}

State Reducer::merge(const State& a, const State& b) const {
  if (!has_index()) return extend(a, b);
  return select(beats(b[0], a[0]) || (!beats(a[0], b[0]) && b[1] < a[1]), b, a);
}

State Reducer::finish(const State& total, DType dtype, const Expr& length, const Expr& divisor,
                      const Expr& pad) const {
  Expr value = total[0];
  if (reduction_ == Reduction::sum && is_float(dtype)) {
    const Expr n = Halide::cast(value.type(), length);
    value /= select(divisor == static_cast<int>(Divisor::length), n,
                    divisor == static_cast<int>(Divisor::root_of_length), sqrt(n), 1);
  }
  if (reduction_ == Reduction::log_sum_exp) value += maths::log(total[1]);
  // With a `select`, Halide would branch around the reduction of an empty segment, and often mispredict.
  const Expr empty = (length - 1) >> 31;
  const Expr mask = Halide::cast(word_type(dtype), empty);
  return {(encode(dtype, convert(value, dtype)) & ~mask) | (Halide::cast(word_type(dtype), pad) & mask),
          has_index() ? total[1] | empty : Halide::undef<int>()};
}

}  // namespace raglan::gen
