#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// For rows of two or more elements. `total(column, segment)` accumulates the segment's rows, one `step` at a
/// time.
struct ReduceRowsStages {
  Halide::ImageParam x;
  Halide::Func total, out;
  Halide::Var column, segment;
  Halide::RVar step;
  Halide::Expr width;
  int granule;  ///< A row can be read up to a multiple of this.
  bool tuned;   ///< Whether to specialize for each range of widths.
};
struct ReduceWideStages : ReduceRowsStages {
  int max_columns;
};
struct ReduceNarrowStages : ReduceRowsStages {
  int max_columns;
};

/// For rows of one element. `lanes(lane, segment)` accumulates the segment one window at a time. Each stage
/// of `halvings` then merges neighbouring lanes of the stage before it, down to one lane.
struct ReduceColumnStages {
  Halide::Func windows;  ///< Where each segment's windows lie.
  Halide::Func lanes;
  std::vector<Halide::Func> halvings;
  Halide::Func out;
  Halide::Var lane, column, segment;
  bool tuned;
  /// True when `out` takes a square root. It is defined only if the other case is worth specializing.
  Halide::Expr takes_root;
};

/// `out(line)` is a function of a few consecutive elements.
struct ShortLineStages {
  Halide::Func out;
  Halide::Var line;
};

/// `total(column, sequence)` accumulates the partial results of a long sequence's blocks.
struct FoldBlocksStages {
  Halide::Func total, out;
  Halide::Var column;
  Halide::RVar block, sequence;
};

/// Each stage of `partials(column, lane, group)` reduces the rows of one thread, for the update of `out`.
struct GroupStages {
  std::vector<Halide::Func> partials;
  Halide::Func out;
  Halide::Var column, lane, group;
  Halide::RVar storing_lane, storing_group;
  int group_lanes;
  /// The buffers that have a column dimension, with the input first.
  std::vector<Halide::OutputImageParam> tensors;
};

/// `shared` holds each thread's result in shared memory, and `total` merges those of a group.
struct GroupReduceStages : GroupStages {
  Halide::Func shared, total;
};

/// Each thread stores its own rows, four at a time, from `values(column, row in the quad, ...)`.
struct GroupWriteStages : GroupStages {
  Halide::Func values;
  Halide::RVar row, quad;
};

void schedule_cpu(ReduceWideStages stages, Scheduler& scheduler);
void schedule_cpu(ReduceNarrowStages stages, Scheduler& scheduler);
void schedule_cpu(ReduceColumnStages stages, Scheduler& scheduler);
void schedule_cpu(ShortLineStages stages, Scheduler& scheduler);
void schedule_cpu(FoldBlocksStages stages, Scheduler& scheduler);

void schedule_gpu(GroupReduceStages stages, Scheduler& scheduler);
void schedule_gpu(GroupWriteStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
