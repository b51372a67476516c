#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// `lanes(lane, row)` accumulates a row. Each stage of `folded` merges some lanes of the stage before it, and
/// `total(row)` is the result. On a GPU, `elements(element, lane, row)` accumulates, and `lanes` merges
/// those.
struct RowSum {
  Halide::Func elements{"elements"}, lanes{"lanes"};
  std::vector<Halide::Func> folded;
  Halide::Func total{"total"};
};

/// On a GPU, each row has `lanes` of a block's threads, and they load `vector` elements at a time if all the
/// `tensors` allow it.
struct NormThreads {
  Halide::Expr lanes;
  int block_threads, vector;
  std::vector<Halide::OutputImageParam> tensors;
};

/// `out(column, row)` reads `constants(row)`, which are made of the sums. It may overwrite the input.
struct NormStages {
  std::vector<RowSum> sums;
  Halide::Func constants, out;
  Halide::Var column, lane, row;
  NormThreads gpu;
  /// True for rows so narrow that each vector lane should take a row. It is defined only if that case is
  /// worth specializing.
  Halide::Expr is_narrow{};
};

/// A `RowSum` whose `lanes(lane, block, row)` and `folded` are for one block, and whose `total` adds the
/// blocks.
struct QuickSum : RowSum {
  Halide::Func moments{"moments"};
  /// The conditions to specialize `out` on. Each fixes whether there is a residual, a scale and a bias.
  std::vector<Halide::Expr> common_cases{};
};

/// `quick.moments(row)` says whether the `quick` sum is accurate. `sums` reads only the rows where it is not.
struct QuickNormStages : NormStages {
  QuickSum quick;
};

void schedule_cpu(NormStages stages, Scheduler& scheduler);
void schedule_cpu(QuickNormStages stages, Scheduler& scheduler);
void schedule_gpu(NormStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
