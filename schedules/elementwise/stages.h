#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/broadcast.h"
#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// How much arithmetic an element takes, compared with the time to load and store it.
enum class Cost {
  light,
  heavy,   ///< A polynomial or a division.
  scalar,  ///< A library call or a loop, which cannot be vectorized.
};

/// `out(column, row)` is computed from the same position in each operand. On the CPU, `out` and the operands
/// are dense along a row, except that one of several operands may broadcast a single element. A GPU takes any
/// strides.
struct ElementwiseStages {
  Halide::Func out;
  std::vector<Halide::ImageParam> operands;
  Halide::Var column;
  Halide::Expr in_place;
  Halide::Type widest;  ///< The widest of the compute types.
  Cost cost;
  Broadcast broadcast = Broadcast::any_or_none;
  bool tuned;  ///< Whether a second, unrolled loop nest is worth its code size.
};

void schedule_cpu(ElementwiseStages stages, Scheduler& scheduler);
void schedule_gpu(ElementwiseStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
