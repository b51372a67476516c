#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// Rows of two or more elements: `total(column, segment)` runs down the segment, a step at a time.
struct ReduceRowsStages {
  Halide::ImageParam x;
  Halide::Func total, out;
  Halide::Var column, segment;
  Halide::RVar step;
  Halide::Expr width;
  int granule;  ///< A row can be read up to a multiple of this.
  bool tuned;   ///< Worth a version for each range of widths.
};
struct ReduceWideStages : ReduceRowsStages {
  int most_columns;
};
struct ReduceNarrowStages : ReduceRowsStages {
  int most_columns;
};

/// Rows of one element: `lanes(lane, segment)` takes in one window of the segment after another, and each of
/// `halvings` joins the neighbouring lanes of the stage before it, down to one lane.
struct ReduceColumnStages {
  Halide::Func windows;  ///< Where those of each segment lie.
  Halide::Func lanes;
  std::vector<Halide::Func> halvings;
  Halide::Func out;
  Halide::Var lane, column, segment;
  bool tuned;
  Halide::Expr takes_root;  ///< If it is worth a version of `out` that does not.
};

/// `total(column, sequence)` takes in the results of a long sequence's blocks.
struct FoldBlocksStages {
  Halide::Func total, out;
  Halide::Var column;
  Halide::RVar block, sequence;
};

/// Each of `strands(column, member, team)` runs down the rows of one member of a team, for the update of
/// `out`.
struct GroupStages {
  std::vector<Halide::Func> strands;
  Halide::Func out;
  Halide::Var column, member, team;
  Halide::RVar storing_lane, storing_group;
  int members;
  std::vector<Halide::OutputImageParam> tensors;  ///< Those that have columns, the input first.
};

/// `shared` is made of the strands, and `total` joins a team's.
struct GroupReduceStages : GroupStages {
  Halide::Func shared, total;
};

/// Each member stores its rows, four at a time.
struct GroupWriteStages : GroupStages {
  Halide::RVar row, quartet;
};

void schedule_cpu(ReduceWideStages stages, Scheduler& scheduler);
void schedule_cpu(ReduceNarrowStages stages, Scheduler& scheduler);
void schedule_cpu(ReduceColumnStages stages, Scheduler& scheduler);
void schedule_cpu(FoldBlocksStages stages, Scheduler& scheduler);

void schedule_gpu(GroupReduceStages stages, Scheduler& scheduler);
void schedule_gpu(GroupWriteStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
