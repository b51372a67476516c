#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// How much arithmetic an element takes, beside the time to move it.
enum class Cost {
  light,
  heavy,   ///< A polynomial or a division.
  scalar,  ///< A call or a loop, which no vector can hold.
};

/// out(column, row) from the same place in its operands. On the CPU `out` is dense along a row, and so are
/// the operands, except that one of several may repeat a single element. A GPU takes any strides.
struct ElementwiseStages {
  Halide::Func out;
  std::vector<Halide::ImageParam> operands;
  Halide::Var column;
  Halide::Expr in_place;
  Halide::Type widest;  ///< Of the types computed in.
  Cost cost;
  bool tuned;  ///< Worth the code of a second loop nest.
};

void schedule_cpu(ElementwiseStages stages, Scheduler& scheduler);
void schedule_gpu(ElementwiseStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
