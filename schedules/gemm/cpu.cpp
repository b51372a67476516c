#include "generators/compiler/passes/amx.h"
#include "generators/compiler/passes/dot_product.h"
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

/// The loop over the tiles of rows, where the epilogue is separate from the tiles.
const Var band("band");

/// Tiles of the output whose sums stay in vector registers.
class RegisterTiles {
 public:
  struct Limits {
    int accumulators, max_panels, max_rows;
    int k_unroll = 1;
    /// `Always` moves the tail of an unrolled loop out of it. Halide refuses that if there is no tail.
    Halide::Partition k_partition = Halide::Partition::Never;
    bool down_first = true;  ///< Going down first keeps a tile's weights in the nearest cache.
  };

  RegisterTiles(const MicrokernelStages& stages, Scheduler& scheduler, const Limits& limits)
      : stages_(stages),
        limits_(limits),
        lanes_(scheduler.lanes(stages.sums.type())),
        registers_(scheduler.registers()) {
    scheduler.knobs.limit("max_tile_rows",
                          std::clamp(limits.accumulators / vectors_in(1), 1, limits.max_rows));
    limits_.max_rows = scheduler.knobs["max_tile_rows"];
    scheduler.knobs.limit("tile_rows", limits_.max_rows);
    if (!limits.down_first) std::swap(inner_, outer_);
  }

  /// Splits `reader`, which reads the sums, into tiles. Each tile height is specialized, for the widest tile
  /// that fits and for the narrower ones.
  void compute_in(Func reader) const {
    const Expr panels = (stages_.out.output_buffer().width() - 1) / stages_.panel_lanes + 1;
    for (int rows = limits_.max_rows; rows >= 1; --rows) {
      Stage of_height = reader.specialize(stages_.height == rows);
      for (int wide = limits_.max_panels; wide > 1; wide /= 2) {
        // Several rows share the weights, which then take registers too. So does a broadcast.
        const int operands = rows > 1 ? vectors_in(wide) + 1 : 1;
        if (rows * vectors_in(wide) <= std::min(limits_.accumulators, registers_ - operands)) {
          tile(of_height.specialize(panels % wide == 0), wide, rows);
        }
      }
      tile(of_height, 1, rows);
    }
    reader.specialize_fail("the tile is too tall");
    keep_sums_in_registers(reader);
  }

  [[nodiscard]] const Var& down() const { return down_; }
  [[nodiscard]] int max_rows() const { return limits_.max_rows; }

 private:
  [[nodiscard]] int vectors_in(int panels) const { return panels * stages_.panel_lanes / lanes_; }

  void tile(Stage stage, int panels, int rows) const {
    const auto [column, row] = std::pair(stages_.column, stages_.row);
    stage
        .tile(column, row, across_, down_, column, row, panels * stages_.panel_lanes, rows,
              TailStrategy::RoundUp)
        .reorder(column, row, inner_, outer_)
        .vectorize(column, lanes_)
        .unroll(column)
        .unroll(row)
        .never_partition_all();
  }

  void keep_sums_in_registers(const Func& reader) const {
    const auto [column, row] = std::pair(stages_.column, stages_.row);
    Func sums = stages_.sums;
    sums.compute_at(reader, inner_).store_in(Halide::MemoryType::Stack);
    std::vector<Halide::VarOrRVar> order{column, row};
    std::ranges::copy(sums.rvars(), std::back_inserter(order));
    sums.update().reorder(order);
    for (Stage stage : {Stage(sums), sums.update()}) {
      stage.vectorize(column, lanes_, TailStrategy::RoundUp).unroll(column).unroll(row).never_partition_all();
    }
    if (limits_.k_unroll > 1) {
      sums.update().unroll(stages_.k.x, limits_.k_unroll).partition(stages_.k.x, limits_.k_partition);
    }
  }

  const MicrokernelStages& stages_;
  Limits limits_;
  int lanes_, registers_;
  Var across_{"across"}, down_{"down"};
  Var inner_ = down_, outer_ = across_;
};

/// Without this prefetch, the first tile of each strip would wait for L3, and the other tiles would leave L3
/// idle. A tile of under four rows has no load slot to spare for it.
void prefetch_weights(const MicrokernelStages& stages, const Scheduler& scheduler, const Var& tiles,
                      int words_per_step) {
  gen::prefetch_next_panel(scheduler.pipeline, tiles, stages.k.x,
                           {stages.next_panel, stages.next_panel_step * words_per_step, stages.height >= 4});
}

/// The output rows are too far apart for the hardware prefetcher, so each row's next strip is prefetched.
void prefetch_output(const MicrokernelStages& stages, const Scheduler& scheduler, const Var& tiles) {
  gen::prefetch_ahead(scheduler.pipeline, stages.out.name(), tiles,
                      stages.strip_columns * stages.out.type().bytes());
}

/// The sums go through `buffer` in L1, so that the activation's code appears once and not in every tile.
void schedule_epilogue(MicrokernelStages& stages, const Scheduler& scheduler, const Func& buffer,
                       int max_rows) {
  const int lanes = scheduler.lanes(stages.sums.type());
  stages.out.split(stages.row, band, stages.row, stages.height, TailStrategy::RoundUp)
      .vectorize(stages.column, lanes, TailStrategy::GuardWithIf)
      .never_partition(band, stages.row);
  for (Func stage : {buffer, stages.result}) {
    stage.compute_at(stages.out, band)
        .store_in(Halide::MemoryType::Stack)
        .bound_storage(stages.column, stages.strip_columns)
        .bound_storage(stages.row, max_rows);
  }
  stages.result.vectorize(stages.column, lanes, TailStrategy::GuardWithIf).never_partition(stages.row);
  for (const Expr& condition : stages.heavy_activations) stages.result.specialize(condition);
}

void schedule_low_precision_tiles(MicrokernelStages& stages, Scheduler& scheduler, int accumulators,
                                  int k_unroll, int words_per_iteration) {
  const RegisterTiles tiles(stages, scheduler,
                            {.accumulators = accumulators,
                             .max_panels = scheduler.knobs["max_panels"],
                             .max_rows = accumulators,
                             .k_unroll = k_unroll});
  prefetch_weights(stages, scheduler, band, words_per_iteration);
  prefetch_output(stages, scheduler, band);
  schedule_epilogue(stages, scheduler, stages.sums.in(), tiles.max_rows());
  tiles.compute_in(stages.sums.in());
}

void schedule_amx(MicrokernelStages& stages, Scheduler& scheduler) {
  scheduler.knobs.open(stages.sums.type().is_int() ? tuning::gemm_int8_amx : tuning::gemm_bfloat16_amx);
  schedule_epilogue(stages, scheduler, stages.sums, 2 * gen::amx_tile_size);
  const Var panel("panel");
  stages.sums.update()
      .split(stages.column, panel, stages.column, stages.panel_lanes, TailStrategy::RoundUp)
      .reorder(stages.column, stages.k.x, stages.row, panel)
      .vectorize(stages.column)
      .never_partition_all();
  gen::add_amx_pass(scheduler.pipeline, stages.sums.name(), scheduler.knobs["max_panels"]);
  prefetch_output(stages, scheduler, band);
}

}  // namespace

void schedule_cpu(FloatGemmStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::gemm_any);
  const bool is_tuned = stages.sums.type() == Halide::Float(32);
  const int accumulators = scheduler.registers() * 3 / 4;
  const int k_unroll = scheduler.knobs["k_unroll"];
  const RegisterTiles tiles(stages, scheduler,
                            {.accumulators = accumulators,
                             .max_panels = is_tuned ? scheduler.knobs["max_panels"] : 1,
                             .max_rows = is_tuned ? accumulators : 4,
                             .k_unroll = k_unroll,
                             .k_partition = Halide::Partition::Always,
                             .down_first = scheduler.knobs["down_first"] != 0});
  // In unpacked weights, consecutive k are a whole row apart, which the hardware prefetcher does not follow.
  gen::prefetch_for_later(scheduler.pipeline, stages.weights.name(), stages.k.x,
                          scheduler.knobs["prefetch_k"]);
  prefetch_weights(stages, scheduler, stages.is_plain ? tiles.down() : band, k_unroll);
  if (stages.is_plain) {
    prefetch_output(stages, scheduler, tiles.down());
    tiles.compute_in(stages.out);
  } else {
    schedule_epilogue(stages, scheduler, stages.sums.in(), tiles.max_rows());
    tiles.compute_in(stages.sums.in());
  }
}

void schedule_cpu(LowPrecisionGemmStages stages, Scheduler& scheduler) {
  if (scheduler.extension == Extension::amx) {
    schedule_amx(stages, scheduler);
    return;
  }
  scheduler.knobs.open(stages.sums.type().is_int() ? tuning::gemm_int8 : tuning::gemm_bfloat16);
  // A step of two words holds twice the operands in registers, and its partial sums too.
  const int accumulators = scheduler.registers() * (stages.words_per_step == 1 ? 3 : 2) / 4;
  schedule_low_precision_tiles(stages, scheduler, accumulators, scheduler.knobs["k_unroll"],
                               scheduler.knobs["k_unroll"] * stages.words_per_step);
  gen::add_dot_product_pass(scheduler.pipeline);
}

void schedule_cpu(WidenedGemmStages stages, Scheduler& scheduler) {
  scheduler.knobs.open(tuning::gemm_bfloat16);
  // The loop over k is always unrolled by 2, which is one word of weights, so `k_unroll` is ignored. The
  // operands of both steps need registers.
  schedule_low_precision_tiles(stages, scheduler, std::min(scheduler.registers() * 3 / 4, 16), 2, 1);
}

}  // namespace raglan::schedules
