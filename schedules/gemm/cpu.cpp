#include "generators/compiler/passes/prefetch.h"
#include "schedules/gemm/knobs.h"
#include "schedules/gemm/stages.h"

namespace raglan::schedules {
namespace {

using Halide::Expr;
using Halide::Func;
using Halide::Stage;
using Halide::TailStrategy;
using Halide::Var;

class TiledGemm {
 public:
  TiledGemm(const MicrokernelStages& stages, Scheduler& scheduler)
      : lanes(scheduler.lanes(stages.sums.type())),
        stages_(stages),
        accumulators_(scheduler.registers() * 3 / 4),
        widest_(stages.tuned ? scheduler.knobs["max_panels"] : 1),
        k_unroll_(scheduler.knobs["k_unroll"]) {
    scheduler.knobs.limit("max_tile_rows", stages.tuned ? accumulators_ / vectors_in(1)
                                                        : std::clamp(accumulators_ / vectors_in(1), 1, 4));
    tallest = scheduler.knobs["max_tile_rows"];
    scheduler.knobs.limit("tile_rows", tallest);
    // Going down first keeps a tile's weights in the nearest cache.
    if (scheduler.knobs["down_first"] == 0) std::swap(inner_, outer_);
  }

  /// Covers `stage` with tiles whose sums stay in registers. Each height has its own code, for the widest
  /// tiles that fit and for narrower ones.
  void cover(Stage stage, const Expr& panels) const {
    for (int rows = tallest; rows >= 1; --rows) {
      Stage of_height = stage.specialize(stages_.height == rows);
      for (int wide = widest_; wide > 1; wide /= 2) {
        if (rows * vectors_in(wide) <= accumulators_) {
          tile(of_height.specialize(panels % wide == 0), wide, rows);
        }
      }
      tile(of_height, 1, rows);
    }
    stage.specialize_fail("the tile is too tall");
  }

  void keep_sums_in_registers(const Func& reader) const {
    const auto [column, row] = std::pair(stages_.column, stages_.row);
    Func sums = stages_.sums;
    sums.compute_at(reader, inner_).store_in(Halide::MemoryType::Stack);
    sums.update().reorder(column, row, stages_.term.x, stages_.term.y);
    for (Stage stage : {Stage(sums), sums.update()}) {
      stage.vectorize(column, lanes, TailStrategy::RoundUp).unroll(column).unroll(row).never_partition_all();
    }
    if (k_unroll_ > 1) {
      sums.update().unroll(stages_.term.x, k_unroll_).partition(stages_.term.x, Halide::Partition::Always);
    }
  }

  [[nodiscard]] const Var& down() const { return down_; }

  int lanes;
  int tallest;

 private:
  [[nodiscard]] int vectors_in(int panels) const { return panels * stages_.panel_lanes / lanes; }

  void tile(Stage stage, int panels, int rows) const {
    const auto [column, row] = std::pair(stages_.column, stages_.row);
    stage
        .tile(column, row, across_, down_, column, row, panels * stages_.panel_lanes, rows,
              TailStrategy::RoundUp)
        .reorder(column, row, inner_, outer_)
        .vectorize(column, lanes)
        .unroll(column)
        .unroll(row)
        .never_partition_all();
  }

  const MicrokernelStages& stages_;
  int accumulators_, widest_, k_unroll_;
  Var across_{"across"}, down_{"down"};
  Var inner_ = down_, outer_ = across_;
};

}  // namespace

void schedule_cpu(MicrokernelStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::gemm_any);
  const TiledGemm tiles(stages, scheduler);
  const Expr panels = (stages.out.output_buffer().width() - 1) / stages.panel_lanes + 1;
  // Weights that are not packed are a whole row apart, where the hardware does not follow them.
  gen::prefetch_for_later(scheduler.pipeline, stages.weights.name(), stages.term.x,
                          scheduler.knobs["prefetch_k"]);
  // Otherwise the first tile of each strip would wait for L3, and then the others would leave it idle. A low
  // tile has no load to spare.
  const Var band("band");
  gen::prefetch_next_panel(
      scheduler.pipeline, stages.is_plain ? tiles.down() : band, stages.term.x,
      {stages.next_panel, stages.next_panel_step * scheduler.knobs["k_unroll"], stages.height >= 4});
  if (stages.is_plain) {
    // The next strip of each row is too far from the last row's for the hardware to foresee.
    gen::prefetch_ahead(scheduler.pipeline, stages.out.name(), tiles.down(),
                        stages.strip_columns * stages.sums.type().bytes());
    tiles.cover(stages.out, panels);
    tiles.keep_sums_in_registers(stages.out);
    return;
  }

  // The sums pass through L1, so that an activation's code is there once and not in every tile.
  stages.out.split(stages.row, band, stages.row, stages.height, TailStrategy::RoundUp)
      .vectorize(stages.column, tiles.lanes, TailStrategy::GuardWithIf)
      .never_partition(band, stages.row);
  const Func spilled = stages.sums.in();
  for (Func stage : {spilled, stages.result}) {
    stage.compute_at(stages.out, band)
        .store_in(Halide::MemoryType::Stack)
        .bound_storage(stages.column, stages.strip_columns)
        .bound_storage(stages.row, tiles.tallest);
  }
  stages.result.vectorize(stages.column, tiles.lanes, TailStrategy::GuardWithIf).never_partition(stages.row);
  for (const Expr& condition : stages.heavy_activations) stages.result.specialize(condition);
  tiles.cover(spilled, panels);
  tiles.keep_sums_in_registers(spilled);
}

}  // namespace raglan::schedules
