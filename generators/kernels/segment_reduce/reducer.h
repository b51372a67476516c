// The arithmetic of each `Reduction`, independent of the order in which rows are visited.
#pragma once

#include "generators/kernels/segment_reduce/variants.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"

namespace raglan {

inline gen::Key key_of(Reduction reduction) {
  return gen::enum_key("Reduction", {"sum", "max", "min", "max_with_index", "log_sum_exp"}, reduction);
}

}  // namespace raglan

namespace raglan::gen {

/// The state of a reduction is a tuple that starts with its value. For `max_with_index` the second element is
/// the row that the value came from. For `log_sum_exp` the value is the maximum so far, and the second
/// element is the sum of exp(x - maximum).
class Reducer {
 public:
  using State = Halide::Tuple;

  explicit Reducer(Reduction reduction) : reduction_(reduction) {}

  [[nodiscard]] bool has_index() const { return reduction_ == Reduction::max_with_index; }

  /// Returns the identity element.
  [[nodiscard]] Expr neutral(const Halide::Type& type) const;

  [[nodiscard]] State state(const Expr& value, const Expr& row) const;

  /// Returns the state for one row, with the identity as its value unless the row `is_inside` its segment.
  [[nodiscard]] State state_if(const Expr& is_inside, const Expr& value, const Expr& row) const;

  /// Merges two states, of which `later` comes from rows after those of `earlier`.
  [[nodiscard]] State extend(const State& earlier, const State& later) const;

  /// Merges two states whose rows may be in any order.
  [[nodiscard]] State merge(const State& a, const State& b) const;

  /// Returns the value and the index to store for a segment of `length` rows. The index is stored only by
  /// `max_with_index`.
  [[nodiscard]] State finish(const State& total, DType dtype, const Expr& length, const Expr& divisor,
                             const Expr& pad) const;

 private:
  Reduction reduction_;
};

}  // namespace raglan::gen
