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
        max_panels_(stages.tuned ? scheduler.knobs["max_panels"] : 1),
        k_unroll_(scheduler.knobs["k_unroll"]) {
    scheduler.knobs.limit("max_tile_rows", stages.tuned ? accumulators_ / vectors_in(1)
                                                        : std::clamp(accumulators_ / vectors_in(1), 1, 4));
    max_rows = scheduler.knobs["max_tile_rows"];
    scheduler.knobs.limit("tile_rows", max_rows);
    // Going down first keeps a tile's weights in the nearest cache.
    if (scheduler.knobs["down_first"] == 0) std::swap(inner_, outer_);
  }

  /// Splits `stage` into tiles whose sums stay in registers. Each tile height is specialized, for the widest
  /// tile that fits and for the narrower ones.
  void tile_output(Stage stage, const Expr& panels) const {
    for (int rows = max_rows; rows >= 1; --rows) {
      Stage of_height = stage.specialize(stages_.height == rows);
      for (int wide = max_panels_; wide > 1; wide /= 2) {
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
    sums.update().reorder(column, row, stages_.k.x, stages_.k.y);
    for (Stage stage : {Stage(sums), sums.update()}) {
      stage.vectorize(column, lanes, TailStrategy::RoundUp).unroll(column).unroll(row).never_partition_all();
    }
    if (k_unroll_ > 1) {
      sums.update().unroll(stages_.k.x, k_unroll_).partition(stages_.k.x, Halide::Partition::Always);
    }
  }

  [[nodiscard]] const Var& down() const { return down_; }

  int lanes;
  int max_rows;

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
  int accumulators_, max_panels_, k_unroll_;
  Var across_{"across"}, down_{"down"};
  Var inner_ = down_, outer_ = across_;
};

}  // namespace

void schedule_cpu(MicrokernelStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::gemm_any);
  const TiledGemm tiles(stages, scheduler);
  const Expr panels = (stages.out.output_buffer().width() - 1) / stages.panel_lanes + 1;
  // In unpacked weights, consecutive k are a whole row apart, which the hardware prefetcher does not follow.
  gen::prefetch_for_later(scheduler.pipeline, stages.weights.name(), stages.k.x,
                          scheduler.knobs["prefetch_k"]);
  // Without this prefetch, the first tile of each strip would wait for L3, and the other tiles would leave L3
  // idle. A tile of under four rows has no load slot to spare for it.
  const Var band("band");
  gen::prefetch_next_panel(
      scheduler.pipeline, stages.is_plain ? tiles.down() : band, stages.k.x,
      {stages.next_panel, stages.next_panel_step * scheduler.knobs["k_unroll"], stages.height >= 4});
  if (stages.is_plain) {
    // The output rows are too far apart for the hardware prefetcher, so each row's next strip is prefetched.
    gen::prefetch_ahead(scheduler.pipeline, stages.out.name(), tiles.down(),
                        stages.strip_columns * stages.sums.type().bytes());
    tiles.tile_output(stages.out, panels);
    tiles.keep_sums_in_registers(stages.out);
    return;
  }

  // The sums go through a buffer in L1, so that the activation's code appears once and not in every tile.
  stages.out.split(stages.row, band, stages.row, stages.height, TailStrategy::RoundUp)
      .vectorize(stages.column, tiles.lanes, TailStrategy::GuardWithIf)
      .never_partition(band, stages.row);
  const Func spilled = stages.sums.in();
  for (Func stage : {spilled, stages.result}) {
    stage.compute_at(stages.out, band)
        .store_in(Halide::MemoryType::Stack)
        .bound_storage(stages.column, stages.strip_columns)
        .bound_storage(stages.row, tiles.max_rows);
  }
  stages.result.vectorize(stages.column, tiles.lanes, TailStrategy::GuardWithIf).never_partition(stages.row);
  for (const Expr& condition : stages.heavy_activations) stages.result.specialize(condition);
  tiles.tile_output(spilled, panels);
  tiles.keep_sums_in_registers(spilled);
}

}  // namespace raglan::schedules
