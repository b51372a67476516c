#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// The update of `sums(column, row)` runs over `term`, which is (depth, tap). `result` is after the
/// activation.
struct MicrokernelStages {
  Halide::Func sums, result, out;
  Halide::Var column, row;
  Halide::RDom term;
  Halide::ImageParam weights;
  Halide::Expr height;
  Halide::Expr next_panel, next_panel_step;
  int panel_lanes;
  int strip_columns;
  bool is_plain;  ///< Then `out` has whole panels and costs little. Otherwise it has a strip at most.
  std::vector<Halide::Expr> heavy_activations;  ///< The condition for each.
  bool tuned;
};

/// `sums(column, gate, row, batch)` adds up each `tile`'s `chain`, which runs over `term_in_tile` of
/// `left(term, row, batch)` and `right(column, gate, term, batch)`.
struct TiledSums {
  Halide::RDom term_in_tile, tile;
  Halide::Func left{"left"}, right{"right"}, chain{"chain"}, sums{"sums"};
  Halide::Var column{"column"}, gate{"gate"}, row{"row"}, batch{"batch"}, term{"term"};
};

/// `out(column, row, batch)` reads the one gate.
struct GemmGpuStages {
  TiledSums tiled;
  Halide::Func out;
};

/// The update of `out` stores a row for each `rank`, and reads all its gates.
struct RnnStepGpuStages {
  TiledSums tiled;
  Halide::Func out;
  Halide::RVar rank;
};

/// The update of `out` copies a row for each `rank`.
struct FinalStateStages {
  Halide::Func out;
  Halide::Var unit;
  Halide::RVar rank;
};

void schedule_cpu(MicrokernelStages stages, Scheduler& scheduler);
void schedule_gpu(GemmGpuStages stages, Scheduler& scheduler);
void schedule_gpu(RnnStepGpuStages stages, Scheduler& scheduler);
void schedule_gpu(FinalStateStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
