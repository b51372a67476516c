#pragma once

#include <Halide.h>

#include <vector>

#include "schedules/common/scheduler.h"

namespace raglan::schedules {

/// `dots(key, query)` multiplies `query_features` and `key_features` over `chunk`, which is (feature, chunk
/// of features).
struct TileDots {
  Halide::Func query_features{"query_features"}, key_features{"key_features"}, dots{"dots"};
  Halide::RDom chunk{};
};

/// A thread block takes `queries` queries of one head, and one `band` of output columns. A band has as many
/// columns as a tile has keys, which is `keys`. Both are divided among `lanes` threads. `total(lane, query)`
/// accumulates over `tile`. The update of `out` runs over `each`, which is (query, block).
struct AttentionTiles {
  int keys, lanes, queries;
  int vector;  ///< How many elements each access to global memory takes.
  int chunk_features = 32;
  std::vector<TileDots> dots{};
  Halide::Func total{"total"}, out{};
  Halide::Var feature{"feature"}, key{"key"}, column{"column"}, part{"part"}, lane{"lane"}, query{"query"};
  Halide::Var band{"band"}, block{"block"}, head{"head"};
  Halide::RDom tile{}, each{};
  Halide::Expr has_bias{};
};

/// `partial(part, lane, query)` sums a tile's `values(column, key)` times its `weights(key, query)`.
struct WeightedSum {
  // Halide orders independent stages by name. The weights are named "numerators" so that they come before the
  // values, which can then reuse the scores' shared memory.
  Halide::Func weights{"numerators"}, values{"values"}, partial{"partial"};
};

/// The weights come from a tile's `scores(key, query)` and their `row_max`. After the last tile, the
/// `lane_sums` of the weights make the `divisor`.
struct TileSoftmax {
  WeightedSum sum;
  Halide::Func scores{"scores"}, row_max{"row_max"}, lane_sums{"lane_sums"}, divisor{"divisor"};
};

struct AttentionGpuStages {
  AttentionTiles tiles;
  TileSoftmax softmax;
};

/// Each lane totals the `terms(key, query)` of its own keys, and the output reads every lane's totals.
struct AttentionStatisticsStages {
  AttentionTiles tiles;
  Halide::Func terms;
};

struct AttentionGradientStages {
  AttentionTiles tiles;
  WeightedSum sum;
  Halide::Expr is_transposed;
};

void schedule_gpu(AttentionGpuStages stages, Scheduler& scheduler);
void schedule_gpu(AttentionStatisticsStages stages, Scheduler& scheduler);
void schedule_gpu(AttentionGradientStages stages, Scheduler& scheduler);

}  // namespace raglan::schedules
