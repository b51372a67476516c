#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// out(column, row) is some row of the input. It may have planes too.
struct GatherRowsStages {
  Halide::Func out;
  Halide::ImageParam x;
  Halide::Var column, row;
  Halide::Expr width;
};

/// The update of `out` moves a row for each step of each sequence.
struct MoveStepsStages {
  Halide::Func out;
  Halide::ImageParam x;
  Halide::Var column;
  Halide::RVar sequence, step;
};

/// Update `i` of `out` copies windows, whose elements `lanes[i]` counts.
struct WindowCopyStages {
  Halide::Func out;
  Halide::ImageParam x;
  std::vector<Halide::RVar> lanes{};
  Halide::RVar wide_window{}, wide_run{};  ///< The other loops of the first update.
};

/// The update of `out` puts each row of `x` somewhere.
struct ScatterRowsStages {
  Halide::Func out;
  Halide::ImageParam x;
  Halide::Var column;
  Halide::RVar row;
};

/// The update of `out` writes each row of each sequence.
struct SequenceMapStages {
  Halide::Func out;
  Halide::Var column;
  Halide::RVar row, sequence;
};

/// The update of `out` writes a column in windows, in order.
struct SequenceMapColumnStages {
  Halide::Func out;
  Halide::RVar lane;
};

/// out(column, row) reads no rows.
struct MadeRowsStages {
  Halide::Func out;
  Halide::Var column;
};

/// The update of `group(row)` is a binary search.
struct LocateRowsStages {
  Halide::Func group, out;
  Halide::Var row;
};

void schedule_cpu(GatherRowsStages stages, Scheduler& scheduler);
void schedule_cpu(MoveStepsStages stages, Scheduler& scheduler);
void schedule_cpu(WindowCopyStages stages, Scheduler& scheduler);
void schedule_cpu(ScatterRowsStages stages, Scheduler& scheduler);
void schedule_cpu(SequenceMapStages stages, Scheduler& scheduler);
void schedule_cpu(SequenceMapColumnStages stages, Scheduler& scheduler);
void schedule_cpu(MadeRowsStages stages, Scheduler& scheduler);

void schedule_gpu(GatherRowsStages stages, Scheduler& scheduler);
void schedule_gpu(ScatterRowsStages stages, Scheduler& scheduler);
void schedule_gpu(MadeRowsStages stages, Scheduler& scheduler);
void schedule_gpu(LocateRowsStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
