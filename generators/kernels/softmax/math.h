// The arithmetic of a softmax, independent of the order in which rows are visited.
#pragma once

#include <cmath>
#include <limits>

#include "generators/kernels/softmax/variants.h"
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

/// A NaN is skipped here. It still reaches the sum, through its own exponential.
inline Expr max_ignoring_nan(const Expr& row_max, const Expr& value) {
  return select(value > row_max, value, row_max);
}

/// The maximum starts at the lowest finite number, because with -inf the difference -inf - -inf would be NaN.
inline Expr initial_max(const Halide::Type& type) {
  return literal(
      type, type.bits() == 32 ? std::numeric_limits<float>::lowest() : std::numeric_limits<double>::lowest());
}

/// Returns the highest valid scale, which is 1 over the scaled exponential of the maximum itself.
inline Expr max_scale(const Halide::Type& type) {
  return literal(type, std::ldexp(1.0, -maths::decay_scale_bits));
}

/// Returns what a softmax multiplies each exponential by, or what a log softmax adds to each value's distance
/// from the maximum.
///
/// `scale` is 1 over the sum of the exponentials. It exceeds `max_scale` only if every value is -inf, and
/// capping it makes those weights round to 0.
inline Expr normalizer(SoftmaxMode mode, const Expr& scale) {
  const Expr limit = max_scale(scale.type());
  const Expr capped = select(limit < scale, limit, scale);
  return mode == SoftmaxMode::softmax
             ? capped
             : maths::log(capped * literal(scale.type(), std::ldexp(1.0, maths::decay_scale_bits)));
}

inline Expr weight(SoftmaxMode mode, const Expr& value, const Expr& row_max, const Expr& scale) {
  return mode == SoftmaxMode::softmax ? maths::scaled_decay(value - row_max) * normalizer(mode, scale)
                                      : (value - row_max) + normalizer(mode, scale);
}

}  // namespace raglan::gen::softmax
