#pragma once

#include <Halide.h>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// The update of `sums(column, row)` runs over the domain `k`, whose dimensions are (k within a tap, tap).
/// `result` is the sum after the activation.
struct MicrokernelStages {
  Halide::Func sums, result, out;
  Halide::Var column, row;
  Halide::RDom k;
  Halide::ImageParam weights;
  Halide::Expr height;
  Halide::Expr next_panel, next_panel_step;
  int panel_lanes;
  int strip_columns;
  /// If true, `out` is whole panels and the epilogue is cheap. Otherwise `out` is at most one strip wide.
  bool is_plain;
  std::vector<Halide::Expr> heavy_activations;  ///< The condition that selects each of them.
  bool tuned;
};

/// `sums(column, gate, row, batch)` adds the `partial` sum of each `tile` of K. That multiplies `left(k, row,
/// batch)` by `right(column, gate, k, batch)`, over `k_in_tile`.
struct TiledSums {
  Halide::RDom k_in_tile, tile;
  Halide::Func left{"left"}, right{"right"}, partial{"partial"}, sums{"sums"};
  Halide::Var column{"column"}, gate{"gate"}, row{"row"}, batch{"batch"}, k{"k"};
};

/// A plain GEMM, in which `out(column, row, batch)` reads only gate 0.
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
