#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// out(column, row) = x(column, row), with any strides on either side.
struct CopyStages {
  Halide::Func out;
  Halide::ImageParam x;
  Halide::Var column, row;
  Halide::Expr width;
  Halide::Expr x_stride, out_stride;  ///< The strides along a row.
};

/// A copy in which `x` is dense down its columns, and `out` is dense along its rows.
struct TransposeStages {
  Halide::Func out, x;
  Halide::Var column, row;
  int min_side;
};

/// Every element of `out` is the same.
struct FillStages {
  Halide::Func out;
};

void schedule_cpu(CopyStages stages, Scheduler& scheduler);
void schedule_cpu(TransposeStages stages, Scheduler& scheduler);

void schedule_gpu(CopyStages stages, Scheduler& scheduler);
void schedule_gpu(TransposeStages stages, Scheduler& scheduler);
void schedule_gpu(FillStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
