#pragma once

#include <Halide.h>

#include "schedules/knobs.h"

namespace raglan::schedules {

/// out(column, row) = x(column, row), with any strides on either side.
struct CopyStages {
  Halide::Func out;
  Halide::Var column, row;
  Halide::Expr width;
  Halide::Expr x_stride, out_stride;  ///< Along a row.
};

void schedule_cpu(CopyStages stages, const Halide::Target& target, Knobs& knobs);

}  // namespace raglan::schedules
