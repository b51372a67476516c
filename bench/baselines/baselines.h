// The loops that a C++ programmer would write without Raglan. They are compiled with -O3 -march=native, and
// take `float32`. An operator needs none: without one it is compared with a copy of as many bytes.
#pragma once

#include <algorithm>
#include <map>
#include <span>

#include "bench/harness/comparison.h"
#include "runtime/registry/registry.h"

namespace raglan::bench::plain {

using registry::Call;

/// For each operator, what makes the baseline of a call. It may first change the call's inputs and attributes
/// to suit its loop.
using Baselines = std::map<std::string, std::function<Baseline(Call&)>>;

Baselines axis_baselines();
Baselines elementwise_baselines();
Baselines id_baselines();
Baselines layer_baselines();
Baselines loss_baselines();
Baselines pooling_baselines();
Baselines ragged_data_baselines();
Baselines row_move_baselines();
Baselines transformer_baselines();

using Size = std::int64_t;
using Indices = std::span<const std::int64_t>;

inline Tensor input(const Call& call, const std::string& name = "x") { return call.input<Tensor>(name); }
inline Indices offsets_of(const Tensor& x) { return x.lod().offsets(0); }

struct Sequences {
  const float* rows;
  Indices offsets;
  Size width;

  [[nodiscard]] Size count() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] Size length(Size s) const { return offsets[s + 1] - offsets[s]; }
  [[nodiscard]] const float* begin(Size s) const { return rows + offsets[s] * width; }
};

/// The elements of `rows`, with the offsets of `batch`.
inline Sequences sequences_in(const Tensor& rows, const Tensor& batch) {
  return {floats(rows), offsets_of(batch), rows.shape()[rows.rank() - 1]};
}
inline Sequences sequences_in(const Tensor& x) { return sequences_in(x, x); }

/// A tensor seen as [outer, middle, inner].
struct Extents {
  Size outer, middle, inner;
};

inline constexpr auto larger = [](float a, float b) { return std::max(a, b); };

/// `x` and `out` have those extents, and `y` is [middle].
void combine(const float* x, const float* y, float* out, Extents sizes, auto op) {
  for (Size i = 0; i < sizes.outer; ++i) {
    if (sizes.inner == 1) {
      for (Size j = 0; j < sizes.middle; ++j) *out++ = op(*x++, y[j]);
      continue;
    }
    for (Size j = 0; j < sizes.middle; ++j) {
      for (Size k = 0; k < sizes.inner; ++k) *out++ = op(*x++, y[j]);
    }
  }
}

void fold_rows(const float* rows, Size length, Size width, float* result, auto op) {
  for (Size c = 0; c < width; ++c) result[c] = rows[c];
  for (Size r = 1; r < length; ++r) {
    for (Size c = 0; c < width; ++c) result[c] = op(result[c], rows[r * width + c]);
  }
}

}  // namespace raglan::bench::plain
