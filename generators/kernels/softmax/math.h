// The arithmetic of a softmax, apart from the order in which rows are visited.
#pragma once

#include <cmath>
#include <limits>

#include "generators/kernels/softmax/constants.h"
#include "generators/support/kernel.h"
#include "generators/support/literal.h"
#include "generators/support/maths.h"

namespace raglan {

inline gen::Key key_of(SoftmaxMode mode) {
  return gen::enum_key("SoftmaxMode", {"softmax", "log_softmax"}, mode);
}

}  // namespace raglan

namespace raglan::gen::softmax {

using Halide::Expr;

/// A NaN is passed over here, and reaches the sum through its own term.
inline Expr higher(const Expr& peak, const Expr& value) { return select(value > peak, value, peak); }

/// With a peak of -inf, every difference would be NaN.
inline Expr lowest_peak(const Halide::Type& type) {
  return literal(
      type, type.bits() == 32 ? std::numeric_limits<float>::lowest() : std::numeric_limits<double>::lowest());
}

/// 1 over the peak's own term.
inline Expr highest_scale(const Halide::Type& type) {
  return literal(type, std::ldexp(1.0, -maths::decay_scale_bits));
}

/// `scale` is 1 over the sum of the terms. One that is too high is that of all -inf, whose weights must round
/// to 0.
inline Expr weight(SoftmaxMode mode, const Expr& value, const Expr& peak, const Expr& scale) {
  const Expr most = highest_scale(value.type());
  const Expr capped = select(most < scale, most, scale);
  return mode == SoftmaxMode::softmax
             ? maths::scaled_decay(value - peak) * capped
             : (value - peak) +
                   maths::log(capped * literal(value.type(), std::ldexp(1.0, maths::decay_scale_bits)));
}

}  // namespace raglan::gen::softmax
