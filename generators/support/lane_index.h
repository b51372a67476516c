#pragma once

#include "generators/support/kernel.h"

namespace raglan::gen {

/// An index in a vector of `lanes` elements that starts at `first`. Only `first` is ever clamped, so that the
/// lanes stay one dense load on a GPU.
struct LaneIndex {
  Halide::Expr first, lane;
  int lanes;

  static LaneIndex of(const Halide::Expr& index, int lanes) {
    return {index / lanes * lanes, index % lanes, lanes};
  }

  /// Past `end`, which is a multiple of `lanes`, this gives the last vector.
  [[nodiscard]] LaneIndex below(const Halide::Expr& end) const {
    return {min(first, end - lanes), lane, lanes};
  }

  /// Returns the index, with a promise that it is inside the first dimension of `buffer`.
  [[nodiscard]] Halide::Expr in(const auto& buffer) const { return inside(buffer, 0, first, lanes) + lane; }
};

/// Clamps a row or a column, so that a thread past the edge reads the last one.
Halide::Expr clamp_to_edge(const auto& buffer, int d, const Halide::Expr& index) {
  return inside(buffer, d, min(index, buffer.dim(d).max()));
}

}  // namespace raglan::gen
