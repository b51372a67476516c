// The includes and functions that every operator's host code uses. The generated "host/NAME.h" includes this
// file, and declares the functions that the operator's `Form` requires:
//
//   plan(args)
//     Returns the spec of each output, or refuses the call. It may read the elements of host inputs only.
//   run(context, args, out...)
//     Writes the elements, but only after everything that can refuse the call. An output already has its LoD
//     only if the plan built a new LoD. An optional output is null unless the caller asked for it.
//   derive(context, args, spec)
//     Replaces `run` for a result that is returned rather than written, such as a view.
//   plan(context, args)
//     Replaces both `plan` and `run` when output sizes depend on the elements. It returns the specs and a
//     function `write(out...)`. Its inputs are exactly as the caller gave them, with any strides.
#pragma once

#include <raglan/initializer.h>
#include <raglan/rank_table.h>
#include <raglan/tensor.h>

#include <functional>
#include <optional>
#include <vector>

#include "runtime/core/context_internals.h"
#include "runtime/core/element.h"
#include "runtime/core/lod_levels.h"
#include "runtime/core/refuse.h"
#include "runtime/core/sequence_checks.h"
#include "runtime/core/tensor_internals.h"

namespace raglan::ops {

/// Returns `axis` in the range `0..rank-1`, or refuses it. A negative axis counts from the end.
inline int checked_axis(const char* name, std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    refuse(StatusCode::invalid_argument, "{} is {}, expected {} to {}", name, axis, -rank, rank - 1);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

/// The spec of a reduction of each sequence of `x`.
inline TensorSpec one_row_per_sequence(const Tensor& x) {
  return {x.dtype(), with_rows(x.shape(), x.lod().sequences()), outer_levels(x.lod(), x.lod().depth() - 1)};
}

}  // namespace raglan::ops
