#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/knobs.h"

namespace raglan::schedules {

/// Rows of two or more elements: `total(column, segment)` takes in the segment's rows one after another.
struct ReduceRowsStages {
  Halide::Func total, out;
  Halide::Var column, segment;
  Halide::RVar row;
  Halide::Expr width;
  bool tuned;
};

/// Rows of one element: `lanes(lane, segment)` takes in one window of the segment after another, and each of
/// `halvings` folds the stage before it in two, down to one lane.
struct ReduceColumnStages {
  Halide::Func lanes;
  std::vector<Halide::Func> halvings;
  Halide::Func total, out;
  Halide::Var lane, column, segment;
  Halide::Expr segments;
  Halide::Expr has_slack;  ///< Every window lies inside the tensor.
};

/// `total(column, sequence)` takes in the results of a long sequence's blocks.
struct FoldBlocksStages {
  Halide::Func total, out;
  Halide::Var column;
  Halide::RVar block, sequence;
};

void schedule_cpu(ReduceRowsStages stages, const Halide::Target& target, Knobs& knobs);
void schedule_cpu(ReduceColumnStages stages, const Halide::Target& target, Knobs& knobs);
void schedule_cpu(FoldBlocksStages stages, const Halide::Target& target, Knobs& knobs);

}  // namespace raglan::schedules
