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
  std::vector<Halide::Expr> heavy_activations;  ///< The condition that selects each of them.
};

struct FloatGemmStages : MicrokernelStages {
  /// If true, `out` is whole panels and the epilogue is cheap. Otherwise `out` is at most one strip wide.
  bool is_plain;
};

/// The update of `sums` is a dot product of words, from "passes/dot_product.h". `out` is at most one strip
/// wide.
struct LowPrecisionGemmStages : MicrokernelStages {
  int words_per_step;
};

/// The update of `sums` widens one half of a word of weights for each k. `out` is at most one strip wide.
struct WidenedGemmStages : MicrokernelStages {};

/// Each stage of `rotation(lane, vector, block)` reads the one before. `peaks(lane)` reduces the last stage,
/// and gives the `peak` and the `factor` that `words` needs. `totals(lane)` reduces `words` to a `total`, and
/// both are undefined for weights.
struct QuantizerStages {
  int lanes, vectors, max_blocks;
  std::vector<Halide::Func> rotation{};
  std::size_t stages_within_vectors = 0;  ///< The first stages mix lanes, and the others mix vectors.
  Halide::Func peaks{"peaks"}, peak{"peak"}, factor{"factor"}, totals{"totals"}, total{"total"};
  Halide::Func words{}, header{};
  Halide::Var lane{"lane"}, vector{"vector"}, block{"block"};
};

/// The updates of `by_lane` and `shares` run over `r`, whose dimensions are (lane, vector).
struct SharesStages {
  Halide::Func by_lane, total, shares;
  Halide::RDom r;
};

/// The update of `words` runs over `r`, whose dimensions are (word of a pair, pair, block).
struct RoundingStages {
  Halide::Func words;
  Halide::RDom r;
};

/// How a thread block on a GPU shares out its tile of the output.
struct TileShape {
  int threads_across, threads_down;
  int columns_per_thread, rows_per_thread;
  int depth;      ///< How much of K is in shared memory at a time.
  int lanes = 1;  ///< How many elements each load from global memory takes.
};

/// `sums(column, gate, row, batch)` adds the `partial` sums of the `blocks` of K. Each of those multiplies
/// `left(k, row, batch)` by `right(column, gate, k, batch)` over `in_block`, which is (k in a tile, tile).
struct TiledSums {
  TileShape shape;
  Halide::RDom in_block{}, blocks{};
  Halide::Func left{"left"}, right{"right"}, partial{"partial"}, sums{"sums"};
  Halide::Var column{"column"}, gate{"gate"}, row{"row"}, batch{"batch"}, k{"k"};
};

/// `result(column, row, batch)` combines `gates` sums for each column, and `out` stores it. `result` is
/// specialized on each of `cases`, which fix the activations.
struct TiledStages {
  TiledSums tiled;
  int gates;
  Halide::Func result, out;
  std::vector<Halide::Expr> cases;
};

struct GemmGpuStages : TiledStages {};

/// The update of `out` stores a row for each `rank`.
struct RnnStepGpuStages : TiledStages {
  Halide::RVar rank;
};

/// The update of `out` copies a row for each `rank`.
struct FinalStateStages {
  Halide::Func out;
  Halide::Var unit;
  Halide::RVar rank;
};

void schedule_cpu(FloatGemmStages stages, Scheduler& scheduler);
void schedule_cpu(LowPrecisionGemmStages stages, Scheduler& scheduler);
void schedule_cpu(WidenedGemmStages stages, Scheduler& scheduler);
void schedule_cpu(QuantizerStages stages, Scheduler& scheduler);
void schedule_cpu(SharesStages stages, Scheduler& scheduler);
void schedule_cpu(RoundingStages stages, Scheduler& scheduler);
void schedule_gpu(GemmGpuStages stages, Scheduler& scheduler);
void schedule_gpu(RnnStepGpuStages stages, Scheduler& scheduler);
void schedule_gpu(FinalStateStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
