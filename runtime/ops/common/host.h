// What every operator's host code has at hand. The generated "host/NAME.h" includes this, and declares the
// functions that the operator's `Form` calls for:
//   plan(args)                  gives the spec of each output, or refuses. It reads only inputs on the host.
//   run(context, args, out...)  writes the elements, but only once nothing can be refused any more. An output
//                               has its LoD by then only if the plan built a new one. An optional output is
//                               null unless the caller asked for it.
//   derive(context, args, spec) takes the place of `run` for a result that is not written, such as a view.
//   plan(context, args)         takes the place of both where sizes depend on the elements. It gives the
//   specs and
//                               `write(out...)`. Its inputs are as the caller gave them, with any strides.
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

/// An axis in `0..rank-1`. A negative one counts from the end.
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
