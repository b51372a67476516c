#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// Each row of `out(column, row)` is a copy of some row of `x`. Both may have a third dimension, of planes.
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

/// Update `i` of `out` copies windows of one size, and `lanes[i]` is its loop over a window's elements.
struct WindowCopyStages {
  Halide::Func out;
  Halide::ImageParam x;
  std::vector<Halide::RVar> lanes{};
  Halide::RVar wide_window{}, wide_run{};  ///< The other loops of the first update.
};

/// The update of `out` stores each row of `x` at a row index that it is given.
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

/// `out(column, row)` is computed, and not copied from rows of an input.
struct ComputedRowsStages {
  Halide::Func out;
  Halide::Var column;
};

/// `out(column, row)` is computed from the same position in some inputs, and from gathered rows of others.
struct SpreadStages {
  Halide::Func out;
  Halide::Var column, row;
};

/// The update of `group(row)` is a binary search.
struct LocateRowsStages {
  Halide::Func group, out;
  Halide::Var row;
};

/// The update of `out` stores one value for each `row`. On a GPU, the row's thread first computes `locals`.
struct RaggedRowsStages {
  Halide::Func out;
  Halide::RVar row;
  std::vector<Halide::Func> locals;
};

void schedule_cpu(RaggedRowsStages stages, Scheduler& scheduler);
void schedule_cpu(GatherRowsStages stages, Scheduler& scheduler);
void schedule_cpu(MoveStepsStages stages, Scheduler& scheduler);
void schedule_cpu(WindowCopyStages stages, Scheduler& scheduler);
void schedule_cpu(ScatterRowsStages stages, Scheduler& scheduler);
void schedule_cpu(SequenceMapStages stages, Scheduler& scheduler);
void schedule_cpu(SequenceMapColumnStages stages, Scheduler& scheduler);
void schedule_cpu(ComputedRowsStages stages, Scheduler& scheduler);

void schedule_cpu(SpreadStages stages, Scheduler& scheduler);
void schedule_gpu(SpreadStages stages, Scheduler& scheduler);
void schedule_gpu(RaggedRowsStages stages, Scheduler& scheduler);
void schedule_gpu(GatherRowsStages stages, Scheduler& scheduler);
void schedule_gpu(ScatterRowsStages stages, Scheduler& scheduler);
void schedule_gpu(ComputedRowsStages stages, Scheduler& scheduler);
void schedule_gpu(LocateRowsStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
